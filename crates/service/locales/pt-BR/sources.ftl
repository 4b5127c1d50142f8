# The Sources pages.

section-sources = Fontes
column-source = Fonte
column-events = Eventos
column-last-post = Último envio
column-lag = Atraso
column-unmatched = Sem rota
column-rejected = Rejeitadas
column-missing = Falta
column-open-verdicts = Veredictos em aberto
column-reason = Motivo
column-lines = Linhas
ago = há { $length }
events-count = { $events ->
        [1] Um evento
       *[other] { $events } eventos
    }
coverage-complete = todas as requisições
coverage-sampled = uma amostra
coverage-refusals_only = só recusas
identity-claimed = identidade declarada
identity-authenticated = identidade autenticada
sources-answer = { $sources ->
        [1] Uma fonte informou
       *[other] { $sources } fontes informaram
    } { $events ->
        [1] um evento
       *[other] { $events } eventos
    } { $when }.
sources-rejected = { $lines ->
        [1] Uma linha foi rejeitada
       *[other] { $lines } linhas foram rejeitadas
    } nos últimos sete dias.
source-answer = Ela informou { $events ->
        [1] um evento
       *[other] { $events } eventos
    } { $when }.
source-cost = Falta “{ $field }” em { $verdicts ->
        [1] uma recusa
       *[other] { $verdicts } recusas
    } sem veredicto.
events-over-time = Eventos ao longo do tempo
source-lacks = O que falta nos eventos
source-lacks-note = Um veredicto em aberto é um 429 ao qual não se pôde atribuir um limite, mesmo com os dados de outras fontes.
no-lacks = Não falta nada que a análise possa usar.
source-rejections = Linhas rejeitadas
source-rejections-note = Os últimos sete dias. Toda palavra que possa ser um segredo fica oculta.
no-rejections = Nenhuma linha foi rejeitada.
source-file = Arquivo da fonte
source-edit = Editar
source-apply = Adicionar ou alterar uma fonte
source-apply-note = Uma fonte de mesmo nome é substituída, para os eventos que chegarem a partir de agora.
key-table = Tabela de chaves
key-table-note = CSV de “key,tenant”, para logs que só mostram a chave. Só as impressões digitais são guardadas. Chaves agora: { $keys }.
key-table-load = Substituir a tabela
source-sender = Configurar o remetente
sender-curl = Envie um arquivo, simples ou comprimido. Um Cloudflare Worker pode usar o reporter.
sender-logpush = Crie um job do Logpush, com o nome do host da API em API_HOST. A Cloudflare precisa alcançar este endereço por https.
sender-wrangler = Adicione esta linha no início do wrangler.toml do Worker e faça o deploy.
sender-logpush-worker = Crie um job do Logpush, com o nome do Worker em WORKER_NAME. A Cloudflare precisa alcançar este endereço por https.
sender-fluent-bit = Ou faça o Fluent Bit acompanhá-lo. Use só um dos dois.
sender-otlp = Inicie o serviço com estas variáveis.
sender-kong = Ative o plugin HTTP Log do Kong.
sender-vector = Faça o Vector acompanhar o log. Informe o caminho real.
trial-title = Testar algumas linhas
trial-note = Veja os eventos em que elas se transformam. Nada é guardado.
trial-source = Ler como
trial-lines = Linhas do log
trial-submit = Ler
trial-answer = { $events ->
        [1] Um evento
       *[other] { $events } eventos
    } e { $rejected ->
        [1] uma linha rejeitada
       *[other] { $rejected } linhas rejeitadas
    }.
trial-cut = Os primeiros { $shown } são mostrados.
trial-likely = Isto parece “{ $format }”.
trial-rejected = { $count ->
        [1] Linha
       *[other] Linhas
    } { $lines }: { $reason }
trial-ignored = Ignorado ({ $count }): { $why }
lack-route = Rota
lack-milliseconds = Milissegundos
lack-ip = Endereço IP
lack-tenant = Cliente
lack-key = Chave de API
lack-id = Id da requisição
lack-journey = Jornada
lack-error = Código de erro
lack-idempotency_key = Chave de idempotência
lack-body_hash = Hash do corpo
cost-route = Nenhuma rota da política corresponde, então nenhum limite os conta. Isso é o esperado para health checks.
cost-milliseconds = Dentro de um segundo, a ordem das requisições é desconhecida.
cost-ip = Os limites por endereço não podem ser contados.
cost-tenant = Não entram no uso de nenhum cliente, e os limites por cliente não podem ser contados.
cost-key = Os limites por chave não podem ser contados.
cost-id = O id de um chamado não encontra nada, e uma requisição informada também por outra fonte conta duas vezes.
cost-journey = Recusas por IP podem ficar sem cliente, e jornadas perdidas não são contadas.
cost-error = Um conflito só conta como erro de idempotência se o primeiro uso for encontrado.
cost-idempotency_key = Não é possível encontrar aquilo com que um conflito colidiu.
cost-body_hash = Não é possível mostrar se os corpos eram diferentes.
action-source_applied = Fonte aplicada
action-keys_loaded = Tabela de chaves carregada
objection-source_needs_api = Uma fonte que não é um preset precisa de uma API.
lag-ahead = { $length } adiantado
source-future-events = { $events ->
        [one] Um evento de “{ $source }” tem
       *[other] { $events } eventos de “{ $source }” têm
    } data no futuro, até { $until }. Confira o relógio de quem envia e o fuso horário da fonte.
source-several-hosts = “{ $source }” informa vários hosts, entre eles { $hosts }, e as requisições deles são contadas juntas. Se eles não compartilham os limites, liste os da API em “hosts”, no arquivo da fonte.
source-lost-events = O remetente de “{ $source }” informa que perdeu { $events ->
        [1] um evento
       *[other] { $events } eventos
    }, pela última vez antes de { $time }. As contagens desse período podem estar baixas.
source-sampled-spans = Os spans desta fonte são tratados como uma amostra, porque os traces costumam ser. Se toda requisição tem um span, adicione coverage = "complete" ao arquivo da fonte.
source-unread-fields = Campos que não puderam ser lidos
source-unread-fields-note = Os últimos sete dias. Estas requisições contam, sem esse campo.
trial-unread-field = { $count ->
        [one] A linha { $lines } conta
       *[other] As linhas { $lines } contam
    } sem um campo: { $reason }
fact-client-address = Endereço do cliente, atrás do proxy
