# Sections and states

section-launches = Lançamentos
section-planner = Planejador
portal-section-launches = Lançamentos
state-announced = Anunciado
state-fits = Cabe
state-deploy_needed = Exige deploy
state-deploy-by = Exige deploy até { $date }
state-deployed = Deploy feito
state-not-deployed = Sem deploy
state-still-fails = Deploy marcado, mas ainda falha
does-not-fit = Não cabe

# The answer

plan-needs-deploy = Exige deploy: { $failed } de { $users } falhariam, a maioria no limite { $limit }, supondo { $assuming }.
plan-fits = Cabe: { $failed } de { $users } falhariam, dentro do 1% tolerado, supondo { $assuming }.
plan-fits-wholly = Cabe: não se espera falha entre { $users }, supondo { $assuming }.
plan-turns = Cabe com { $more } endereços compartilhados, mas não com { $fewer }.
crowd-users = { $count ->
        [1] 1 usuário
       *[other] { $count } usuários
    }
crowd-items = { $count ->
        [1] 1 item
       *[other] { $count } itens
    }
pace-none = Nenhum
pace-or-more = { $pace } ou mais
verdict-failing = { $failed } falham
planner-mistaken = Corrija um campo para planejar este lançamento.

# Assumptions. Each is a phrase, used within the answer and as an item of a list

assumed-steady = chegadas constantes de { $pace } durante { $length }
assumed-ramp = chegadas que sobem do zero ao longo de { $length }, com média de { $pace }
assumed-spike = um pico em que os usuários levam em média { $delay } min para chegar, dentro de { $length }
assumed-job = um job que envia { $pace } durante { $length }
assumed-mix = uma composição de { $mix }
assumed-shared = { $share } dos usuários em { $addresses ->
        [1] 1 endereço compartilhado
       *[other] { $addresses } endereços compartilhados
    }
assumed-shared-guess = { $share } dos usuários em { $addresses } endereços compartilhados (um palpite)
assumed-own-addresses = cada usuário tem seu próprio endereço
assumed-keys = { $keys ->
        [1] uma chave de API
       *[other] { $keys } chaves de API, usadas em rodízio
    }
assumed-no-retry = uma requisição recusada não é repetida
assumed-retry-told = { $retries ->
        [1] uma nova tentativa
       *[other] até { $retries } novas tentativas
    } por requisição recusada, após o Retry-After
assumed-retry-after = { $retries ->
        [1] uma nova tentativa
       *[other] até { $retries } novas tentativas
    } por requisição recusada, após { $seconds } s
assumed-start-device = o dispositivo do usuário inicia cada jornada
assumed-start-backend = o backend inicia cada jornada, a partir de { $servers ->
        [1] um servidor
       *[other] { $servers } servidores
    }
assumed-polling = { $polls ->
        [1] uma consulta
       *[other] { $polls } consultas
    } por resultado a partir de { $servers ->
        [1] um servidor
       *[other] { $servers } servidores
    }
assumed-webhooks = os resultados chegam por webhook
assumed-baseline = o tráfego habitual do cliente soma { $rate } por minuto
assumed-neighbours = outros clientes fazem { $rate } requisições por minuto em cada endereço compartilhado
assumed-alone = não há outro tráfego
assumed-overlaps = os usuários de { $names } ao mesmo tempo
assumed-jitter = os intervalos entre requisições variam { $share } para mais ou para menos

# Remedies

change-webhooks = Usar webhooks em vez de polling
change-retry_once = Tentar de novo uma vez, após o Retry-After
change-more_keys = Enviar com { $keys } chaves de API
change-lighter_flows = Menos { $flows }: { $mix }
change-spread = Distribuir o lançamento por { $length }, a { $pace }
change-pace = Reduzir o ritmo para { $pace }, o que leva { $length }

# The parts of a plan

stat-failing-p95 = { $margin } pontos; { $p95 } no p95, em { $runs } simulações
stat-break = Estoura primeiro
stat-break-when = Após { $after }; algum limite estoura em { $share } das simulações
stat-break-never = Ninguém foi recusado em nenhuma simulação
stat-safe = Ritmo seguro
stat-safe-none = Com o restante do tráfego, até poucos usuários falhariam
stat-safe-asked = A média deste lançamento é { $pace }
plan-required = Limites para o deploy
plan-required-note = A menor mudança com a qual no máximo 1% falha
plan-remedies = Sem deploy
plan-remedies-note = Cada mudança simulada sozinha, da melhor à pior. Abra uma para somar outra
plan-failures = Onde falham
plan-failures-note = A requisição em que cada um desiste
plan-addresses = Com mais ou menos endereços compartilhados
plan-addresses-note = Só o histórico diz quantos uma operadora usa. Uma diferença dentro do ± pode ser acaso
addresses-count = { $addresses }
addresses-assumed = { $addresses }, como suposto
plan-assumptions = Premissas
plan-file = Como arquivo para headroom plan
column-today = Hoje
column-needed = Necessário
column-change = Mudança
column-failing = Falham
column-shared-addresses = Endereços
chart-forecast = A contagem prevista de { $limit } ao longo do lançamento, frente ao limite
chart-forecast-tip = Previsão de { $mean } de { $max }; { $p95 } no p95
chart-actual-tip = Real: { $peak }
after-length = Após { $length }
legend-forecast = Previsão
legend-p95 = Até o p95
legend-actual = Real

# The form

inputs-arrivals = Chegadas
inputs-addresses = Endereços compartilhados
inputs-client = Integração
input-tenant = Cliente
input-name = Nome
input-note = Observação
input-starts_at = Início
input-deploy_by = Deploy até (opcional)
input-shape = Forma
input-shape-steady = Constante
input-shape-ramp = Crescente
input-shape-spike = Pico após notificação push
input-shape-job = Envio em massa
input-users_per_minute = Usuários por minuto, em média
input-minutes = Minutos
input-spike_minutes = Minutos até reagir, em média
input-job_size = Itens
input-job_per_second = Itens por segundo
input-baseline_users_per_minute = Tráfego habitual, por minuto
input-mix = Composição, %
input-shared_pct = Usuários em redes móveis ou corporativas, %
input-shared_ips = Endereços
input-shared_ips-empty = Não sei
input-neighbour_requests_per_minute = Requisições de outros por minuto em cada
input-keys = Chaves de API
input-starts_from = As jornadas começam
input-starts_from-device = No dispositivo do usuário
input-starts_from-backend = No backend
input-results = Os resultados chegam por
input-results-webhooks = Webhook
input-results-polling = Polling
input-poll_seconds = Segundos entre consultas
input-result_seconds = Segundos até o resultado
input-servers = Servidores de backend
input-retries = Novas tentativas após um 429
input-retry_seconds = Segundos até tentar de novo
input-retry_seconds-empty = O pedido
input-jitter = Variação
input-seed = Semente
flaw-missing = “{ $field }” precisa de um valor.
flaw-unreadable = “{ $field }” não aceita esse valor. Contagens são números inteiros, e nenhuma é negativa.
flaw-out_of_range = “{ $field }” deve ficar entre { $least } e { $most }.
flaw-idle = “{ $field }” não tem efeito com estas escolhas.
flaw-unknown_flow = “{ $field }” cita um fluxo que a política não tem.
flaw-not_shares = “{ $field }” precisa de ao menos uma parcela acima de zero.
flaw-no_route = “{ $field }” exige uma rota que esta API não tem.
flaw-too_many_users = Um plano aceita no máximo { $most } usuários. Reduza “{ $field }”.
flaw-too_many_requests = Um plano aceita no máximo { $most } requisições, com novas tentativas e outro tráfego. Reduza esses valores, ou “{ $field }”.
flaw-too_long = Um job pode durar no máximo uma semana. Aumente “{ $field }”.
flaw-too_many_neighbours = Um plano aceita no máximo { $most } requisições de outros clientes, somando todos os endereços e minutos. Reduza-os, ou “{ $field }”.
flaw-too_much_work = Este lançamento é grande demais para planejar no servidor. Reduza “{ $field }” ou o restante do tráfego, ou execute headroom plan, que pode levar o tempo necessário.
planner-failed = Erro: o servidor não respondeu, então não há plano para estes valores. Use o botão do formulário para tentar de novo.
planner-failed-briefly = Erro: sem plano
planner-submit = Planejar
planner-history = Partir dos últimos 7 dias do cliente
history-needs-tenant = Informe um cliente primeiro.
history-none = Nenhum usuário deste cliente apareceu nesses dias, então nada mudou.
history-measured = Preenchido com uma amostra de { $users }, em { $minutes } min de tráfego.
save-launch = Salvar como lançamento
save-changes = Salvar mudanças no lançamento
save-launch-note = O cliente vê o nome, a observação, as datas e o estado. Horários em { $zone }
objection-not_a_time = Não foi possível ler a data, a hora ou o fuso horário.
objection-past_launch = Um lançamento anunciado deve começar no futuro.
objection-late_deploy = O prazo do deploy deve ser anterior ao início do lançamento.
objection-note_length = Uma observação é texto simples de até 2.000 caracteres.
objection-too_many_launches = Dez lançamentos seus já aguardam análise. Anuncie outros depois dela.
action-launch_added = Lançamento adicionado
action-launch_changed = Lançamento analisado
action-launch_deployed = Deploy do lançamento registrado
action-launch_removed = Lançamento removido

# The list, and one launch

launches-none = Não há lançamentos previstos.
launches-no-deploy = Não há deploy pendente.
launches-deploys = { $launches ->
        [1] Um lançamento exige deploy, até
       *[other] { $launches } lançamentos exigem deploy, o primeiro até
    } { $date }.
launches-waiting = { $launches ->
        [1] Um anúncio aguarda
       *[other] { $launches } anúncios aguardam
    } análise.
launches-coming = Próximos
launches-past = Anteriores
launches-empty = Os clientes anunciam lançamentos no portal, e a equipe de operações os salva a partir do planejador.
launches-plan = Planejar um lançamento
column-starts = Início
column-launch = Lançamento
column-state = Estado
launch-standing = Situação
launch-when = Quando
launch-due = Deploy até
launch-adjust = Abrir no planejador
launch-review = Aceitar estes números
launch-deploy = Marcar deploy como feito
launch-undeploy = Marcar deploy como não feito
launch-remove = Remover
launch-remove-question = O lançamento sai desta lista e do portal do cliente.
launch-outdated = A política não tem mais um fluxo ou rota que este lançamento usa. Abra-o no planejador e salve de novo.
launch-not-planned = Este lançamento não tem plano. { $why }
launch-overlaps = Avaliado junto com
launch-limits-from = Avaliado pelos limites a partir de
launch-marked-deployed = Deploy marcado como feito
launch-unapplied = O deploy consta como feito, mas o lançamento não cabe na política que o Headroom tem. Registre os novos limites com headroom policy apply.
actual-no-data = A API não registrou nada desde o início do lançamento, então não há o que comparar.
actual-over = { $refused ->
        [1] Uma requisição foi recusada
       *[other] { $refused } requisições foram recusadas
    } durante o lançamento; a previsão era de { $forecast }.
actual-so-far = Até agora { $refused ->
        [1] uma requisição foi recusada
       *[other] { $refused } requisições foram recusadas
    }; a previsão até aqui era de { $forecast }.
actual-lost = { $journeys ->
        [1] Uma jornada foi perdida
       *[other] { $journeys } jornadas foram perdidas
    }.
actual-title = Previsto e real
actual-note = Todo o tráfego do cliente durante o lançamento
column-forecast-refused = Recusas previstas
column-actual-refused = Recusas reais
column-forecast-peak = Pico previsto
column-actual-peak = Pico real

# The brief

brief-open = Resumo para o deploy
brief-title = Resumo para o deploy de { $api }
brief-back = Voltar ao lançamento
brief-print = Imprimir
brief-unneeded = Este lançamento cabe nos limites em vigor no seu início, então não há deploy a fazer.
brief-unreviewed = Estes números são do próprio cliente. A equipe de operações não os analisou.
brief-raise = { $limit } de { $from } para { $to }
brief-answer = Até { $due }, aumente { $raises }. Caso contrário, falharão { $failed } dos { $users } que { $tenant } espera em { $start }.
brief-diff = Diff da política
brief-diff-note = Faça o deploy destes valores na API e registre-os com headroom policy apply
brief-evidence = Evidências
reach-title = Quem é afetado
reach-everyone = A mudança vale para todos os clientes e permanece até que outro deploy a desfaça.
reach-shield = Aumentar { $limit } enfraquece a proteção contra inundações: um único endereço poderá levar { $times } vezes mais requisições à autenticação.
reach-address = Aumentar { $limit } permite a um único endereço fazer { $times } vezes mais requisições.
reach-may-override = Esta política admite exceções, que podem aumentar um limite de cliente ou de chave só para este cliente.
reach-override = A mudança em { $limit } fica na exceção deste cliente e não afeta outros.
quiet-title = Horários mais calmos para o deploy
quiet-note = Pelo tráfego médio da API em cada hora do dia, nas últimas { $hours } h
quiet-none = Ainda não há uma hora inteira de tráfego para comparar.
quiet-too-late = Nenhuma das horas medidas se repete antes do prazo do deploy.
column-last-chance = Último antes do prazo
column-of-busiest = Da hora de pico

# The portal

own-launches = Seus lançamentos
own-launches-none = Espera mais tráfego que o normal? Anuncie com alguns dias de antecedência, para que os limites sejam conferidos a tempo.
own-launch-announced = “{ $name }”, em { $start }, foi anunciado e aguarda análise.
own-launch-fits = “{ $name }”, em { $start }, cabe nos limites.
own-launch-deploy_needed = “{ $name }”, em { $start }, não cabe nos limites.
own-launch-deployed = “{ $name }”, em { $start }, cabe nos limites, que foram aumentados para ele.
own-launch-limits-fixed = Eles não podem ser aumentados para uma só conta, apenas para todos os clientes de uma vez. Distribua o lançamento por mais tempo, ou fale com o suporte.
own-launch-limits-adjustable = Eles podem ser aumentados para a sua conta: peça ao suporte, ou distribua o lançamento por mais tempo.
own-launch-limits-from = Isso vale para os limites que entram em vigor em { $date }, não para os de hoje.
own-limits-from = A partir de { $date }
own-limits-change = Os limites mudam em { $date }. Os novos estão listados abaixo dos de hoje.
own-limits-ceilings = Os usuários por minuto abaixo são um teto. Os usuários chegam ao acaso e compartilham endereços, então um lançamento pode falhar bem abaixo dele.
announce-title = Anunciar um lançamento
announce-note = Estimativas bastam. Conte só o tráfego além do habitual
announce-more = Algo mais que devamos saber
announce-submit = Anunciar
announce-view-as = Só o próprio cliente pode anunciar um lançamento aqui. A equipe de operações usa o planejador.
