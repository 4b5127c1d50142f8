# Alertas, suas regras e seus destinos.

section-alerts = Alertas
alerts-answer = { $open ->
        [0] Nenhum alerta está aberto
        [1] Um alerta está aberto
       *[other] { $open } alertas estão abertos
    }, e { $ended ->
        [0] nenhum terminou
        [1] um terminou
       *[other] { $ended } terminaram
    } { $when }.
alerts-open = Abertos
alerts-ended = Encerrados
alerts-answer-many = Houve { $shown } alertas ou mais { $when }. Estes são os abertos e, em seguida, os mais recentes.
alerts-set-up = Regras e destinos
no-open-alerts = Nada requer atenção. Só eventos enviados à medida que acontecem geram alertas; importações, nunca.
no-ended-alerts = Nenhum alerta terminou neste período.

rule-near_limit = Cliente perto de um limite
rule-lost_journeys = Jornadas perdidas
rule-idempotency_spike = Pico de erros de idempotência
rule-drift = Desvio da política
rule-silent_source = Fonte em silêncio
rule-near_limit-when = Um cliente passa de { $threshold }% de um limite.
rule-lost_journeys-when = Um episódio custa ao menos { $threshold ->
        [1] uma jornada
       *[other] { $threshold } jornadas
    }.
rule-idempotency_spike-when = Os erros de idempotência de um cliente chegam a { $threshold } em um minuto, e ao triplo do habitual.
rule-drift-when = Um limite permite mais, ou menos, do que a política diz.
rule-silent_source-when = Uma fonte que já enviou eventos não envia nada por { $threshold } min.

trouble-near_limit = O cliente { $tenant } chegou a { $share } do limite { $limit } ({ $peak } de { $max }).
trouble-key = A chave é { $key }.
trouble-lost_journeys = { $lost ->
        [1] Uma jornada não foi concluída
       *[other] { $lost } jornadas não foram concluídas
    } desde que o limite { $limit } recusou { $hits ->
        [1] uma requisição
       *[other] { $hits } requisições
    } de { $subject }.
trouble-hurt = Afetou { $tenants }.
trouble-others = outros
trouble-cause = Causa: { $cause }.
trouble-idempotency_spike = O cliente { $tenant } teve { $errors } { $errors ->
        [1] erro
       *[other] erros
    } de idempotência em um minuto, contra { $before } em todo o dia anterior.
trouble-drift = O limite { $limit } permitiu { $observed } em uma janela, e a política diz { $max }.
trouble-drift-ended = O limite { $limit } permitiu { $observed } em uma janela quando a política dizia { $max }.
trouble-silent_source = A fonte { $source } parou de enviar em { $since }.
trouble-source-back = A fonte { $source } voltou a enviar.

notice-opened = Alerta em { $api }: { $what }
notice-ended = Encerrado em { $api }: { $what }
notice-test = Este é um teste do Headroom. Os alertas chegarão aqui.
alert-evidence = Ver as evidências
alert-open-site = Abrir o Headroom

## Administração

admin-alerts = Alertas
admin-alerts-answer = Cada destino é avisado uma vez quando um alerta abre, e uma vez quando termina.
column-destination = Destino
column-format = Formato
column-message = Mensagem
destinations = Destinos
no-destinations = Ainda não há destino, então os alertas só aparecem na página deles.
destination-webhook = Webhook assinado
destination-slack = Compatível com Slack
destination-add = Adicionar destino
destination-add-note = Um webhook assinado segue o Standard Webhooks. O segredo aparece em seguida.
destination-url = URL
destination-test = Enviar teste
destination-gone = Respondeu 410 e fica desligado até que um teste funcione.
destination-remove-question = Ele deixa de receber alertas, e suas entregas são esquecidas.
test-delivered = O teste foi entregue.
test-failed = O teste não foi entregue: { $why }.
reveal-signing-secret = Aqui está o segredo que verifica as mensagens
rules = Regras
rules-note = Valem para todas as APIs.
rule-threshold = Limiar de “{ $rule }”
deliveries = Entregas recentes
deliveries-note = Uma mensagem que falha é reenviada por dois dias.
no-deliveries = Nada foi enviado ainda.
delivery-delivered = Entregue
delivery-waiting = Aguardando
delivery-failed = Falhou
delivery-next = Após a tentativa { $attempts }, a próxima é em { $time }
delivery-resend = Reenviar

objection-not_a_url = A URL de um destino começa com https:// ou http:// e tem no máximo 2.048 bytes.
objection-private_address = Esse endereço é privado. Para permiti-lo, inclua-o em HEADROOM_PRIVATE_DESTINATIONS.
objection-destination_taken = Já existe um destino com esse nome.
objection-threshold = Um limiar é um número inteiro de 1 até 100 para porcentagens, 10.080 para minutos ou um milhão para contagens. O desvio não tem limiar.
action-destination_added = Destino adicionado
action-destination_removed = Destino removido
action-alert_rule_set = Regra de alerta alterada
