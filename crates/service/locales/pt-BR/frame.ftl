skip = Pular para o conteúdo
apis = APIs
sections = Seções
section-overview = Resumo
section-episodes = Episódios
section-hits = Recusas
section-tenants = Clientes
section-addresses = Endereços
section-policy = Limites

sign-in = Entrar
sign-out = Sair

refusal-title = { $status ->
        [400] Esse link tem um erro
        [403] Seu perfil não acessa esta página
        [404] Não há nada aqui
        [413] O texto é longo demais
        [503] O banco de dados está indisponível
       *[other] Algo deu errado
    }
refusal-advice = { $status ->
        [400] Corrija-o ou comece de novo.
        [403] Peça o perfil a um admin ou entre com uma conta que o tenha.
        [404] Confira o endereço ou busque o que você precisa.
        [413] Cole apenas a requisição e a resposta.
        [503] O Headroom se reconecta sozinho. Tente de novo em instantes.
       *[other] A causa está no log do servidor.
    }
refusal-home = Recomeçar

live = Ao vivo
paused = Pausado
offline = Sem conexão
times-in = Horários em { $zone }
freshness = Último evento há { $ago }
freshness-now = Último evento agora mesmo
freshness-none = Nenhum evento ainda
freshness-future = Último evento datado de { $time }, no futuro
freshness-behind = { $minutes } minutos de dados aguardam análise
freshness-failing = Não foi possível analisar { $minutes } minutos de dados; o motivo está no log do servidor
freshness-lost = Eventos armazenados que estão danificados e ficam de fora: { $events }; “headroom doctor” diz quais
partial-feed = Parte deste período tem só recusas ou uma amostra. Nesse trecho, o uso real pode ser maior, e muitos vereditos ficam ambíguos.

period = Período
period-custom = Outro
period-from = De
period-to = Até
period-zone = Fuso horário
apply = Aplicar
when-hours = { $hours ->
        [1] na última hora
       *[other] nas últimas { $hours } horas
    }
when-days = nos últimos { $days } dias
when-period = neste período

filter = Filtrar
filter-any = Tudo
filter-clear = Limpar
filter-remove = Remover esta condição
filter-tenant = Cliente
filter-ip = Endereço ou faixa
filter-id = ID da requisição
filter-limit = Limite
filter-kind = Tipo
filter-cause = Causa
filter-basis = Base
filter-q = Nome contém
export = Exportar CSV
pages = Páginas
page-newest = Recentes
page-older = Anteriores

column-address = Endereço
column-allows = Permite
column-asn = Rede
column-basis = Base
column-blocked = Tempo bloqueado
column-cap = Item
column-cause = Causa
column-counts = O que conta
column-flow = Fluxo
column-gap = Intervalo
column-hits = Recusas
column-idempotency = Erros de idempotência
column-interrupted = Jornadas interrompidas
column-ip-hits = Recusas IP
column-journey = Jornada
column-key = Chave de API
column-keys = Chaves
column-limit = Limite
column-lost = Perdidas
column-minute = Minuto
column-most = Máximo
column-outcome = Resultado
column-own-429s = 429s próprios
column-pattern = Padrão
column-peak = Janela de pico
column-per-address = Por endereço
column-per-tenant = Por cliente
column-recovered = Retomadas
column-refused = Recusas
column-refused-by = Recusada por
column-remedy = Solução
column-reply = Resposta
column-request = Requisição
column-requests = Requisições
column-routes = Rotas
column-status = Status
column-step = Etapa
column-tenant = Cliente
column-tenants = Clientes
column-tightest = Menor folga
column-time = Hora
column-users = Usuários

affected = afetado
charged = de
claimed = alegado
not-logged = fora do log
and-more = e mais { $count }
ongoing = Em curso
lasting = por { $length }
peak-of = { $limit }: { $peak } de { $max }
of-max = de { $max }
at-time = às { $time }
hits-count = { $hits ->
        [1] 1 recusa
       *[other] { $hits } recusas
    }
all-hits = Todas as recusas
all-episodes = Todos os episódios
all-tenants = Todos os clientes
all-addresses = Todos os endereços
latest-episodes = Últimos episódios
latest-hits = Últimas recusas
no-hits = Nenhuma recusa encontrada.
no-episodes = Nenhum episódio encontrado.
no-tenants = Nenhum cliente correspondente tem uso ou recusas neste período.
no-addresses = O log não traz nenhum endereço correspondente neste período.
no-requests = Nenhuma requisição para mostrar.

chart-hits = Recusas ao longo do tempo, por limite
chart-peaks = A janela de pico de { $limit } ao longo do tempo, em relação ao limite
chart-running = A contagem acumulada de { $limit } nesta janela, em relação ao limite
chart-limit = Limite: { $max }
chart-peak = Pico: { $peak } de { $max } ({ $share })
chart-peak-at-least = Pico: ao menos { $peak } de { $max } ({ $share })
chart-refused = Recusas: { $refused }
chart-no-hits = Sem recusas
chart-no-traffic = Sem tráfego
chart-this-request = Esta requisição: { $count }
legend-peak = Janela de pico
legend-excess = Acima do limite
legend-no-data = Sem dados
legend-partial = Só recusas, ou uma amostra

reply-title = Resposta
reply-title-to = Resposta para { $tenant }
reply-language = Idioma da resposta
copy = Copiar resposta
copied = Copiado
copy-selected = Selecionado: use Ctrl+C
language = Idioma
