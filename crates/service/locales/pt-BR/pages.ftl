start-title = Envie seu primeiro evento
start-no-api = Ainda não há nenhuma API registrada. Estes comandos levam um minuto.
start-no-events = A API { $api } está registrada, mas ainda não chegou nenhum evento. Esta página muda quando chegar o primeiro.
start-register = Registre uma API. “verify” e “messaging” são predefinições; para a sua própria API, informe um arquivo de política.
start-token = Crie um token que possa enviar eventos, mas não ler nada.
start-post = Envie um evento. Mande todas as requisições, não só os 429s: as permitidas provam qual contador estava cheio.
start-import = Ou carregue um log que você já tenha.

home-title = Por que foi recusada?
home-how = Cole o que vier no ticket: um ID de requisição, um corpo de erro, a saída do curl, um cliente, uma chave ou um endereço.
home-placeholder = acme às 14:30 America/Sao_Paulo
home-submit = Explicar
home-no-events = Aguardando o primeiro evento.
search-label = Busca
search-placeholder = Cole um ID, corpo de erro, cliente, chave ou endereço
search-submit = Buscar
search-title = Busca
search-in = Em { $api }
search-no-hit = Nenhuma requisição recusada tem o ID { $id }.
search-no-hit-why = Ela pode ter sido permitida, ou o evento pode ainda não ter chegado.
search-body-without-id = Este é o corpo de um 429 sem ID de requisição. Pergunte ao cliente qual chave de API ele usou, e quando.
search-conflict-without-key = Este é um erro de idempotência sem ID de requisição. Peça ao cliente a Idempotency-Key, ou a chave de API e o horário.
search-nothing = Nada encontrado.
search-near = { $episodes ->
        [0] Não há nenhum episódio
        [1] Há um episódio
       *[other] Há { $episodes } episódios
    } até meia hora antes ou depois de { $time } ({ $zone }).
search-matches = { $matches ->
        [1] Um item do ticket foi reconhecido.
       *[other] { $matches } itens do ticket foram reconhecidos.
    }
match-hit = Requisição recusada
search-narrow = Buscar por nome e horário
search-narrow-note = Para um ticket sem ID de requisição.
search-what = ID da chave de API, cliente ou endereço
search-what-conflict = Idempotency-Key, ID da chave de API ou cliente
search-when = Por volta de
search-find = Buscar episódios
searched = O que foi buscado
searched-typed = “{ $typed }”, como ID de requisição recusada, cliente, chave, endereço com muito tráfego, jornada e chave de idempotência. Jornadas e chaves de idempotência sem recusas são buscadas no último dia de dados.
searched-words = Cada uma das { $words } palavras do ticket, como ID de requisição recusada, cliente, chave, endereço com muito tráfego, e jornada ou chave de idempotência de uma recusa.
searched-since = { $hits ->
        [1] 1 recusa
       *[other] { $hits } recusas
    } desde { $time }

overview-no-data = Nenhum evento chegou { $when }.
overview-clear = { $events ->
        [1] A única requisição { $when } não foi recusada.
       *[other] Nenhuma das { $events } requisições { $when } foi recusada.
    }
overview-hits = { $hits } de { $events } requisições ({ $share }) { $hits ->
        [1] foi recusada
       *[other] foram recusadas
    } { $when }.
overview-main-limit = “{ $limit }” foi o que mais recusou: { $share } delas.
overview-undecided = Em { $share } delas, o log não permite saber o limite.
overview-outage = { $share } delas ocorreram quando quase todos eram recusados: o limitador estava fora do ar, ou um limite comum a todos estava esgotado.
overview-upstream = O serviço atrás do gateway recusou { $share } delas.
split-ip = Por IP
split-tenant = Por cliente
split-key = Por chave
split-idempotency = Idempotência
split-undecided = Outros 429
share-of-hits = { $share } das recusas
not-in-policy = fora da política desta API
hits-over-time = Recusas ao longo do tempo
drag-to-zoom = Arraste no gráfico para ampliar.
tenants-by-pressure = Clientes por pressão
tenants-by-pressure-note = A janela de pico do limite com menos folga de cada um.
busiest-addresses = Endereços mais ativos
busiest-addresses-note = Os mais recusados primeiro, em relação ao limite por IP.

hits-all = { $count ->
        [0] Nenhuma recusa encontrada
        [1] Uma recusa encontrada
       *[other] { $count } recusas encontradas
    } { $when }.
hits-newest = Estas são as { $count } recusas mais recentes { $when }.
hits-older = Estas são { $count } recusas mais antigas { $when }.
episodes-all = { $count ->
        [0] Não houve nenhum episódio
        [1] Houve um episódio
       *[other] Houve { $count } episódios
    } { $when }. Um episódio é uma sequência de 429s em um mesmo limite, para um mesmo endereço, chave ou cliente.
episodes-newest = Estes são os { $count } episódios mais recentes { $when }. Um episódio é uma sequência de 429s em um mesmo limite, para um mesmo endereço, chave ou cliente.
episodes-older = Estes são { $count } episódios mais antigos { $when }.
tenants-answer = { $near } de { $tenants ->
        [1] 1 cliente
       *[other] { $tenants } clientes
    } { $near ->
        [1] passou
       *[other] passaram
    } de 80% de um limite { $when }.
addresses-answer = { $refused ->
        [0] Nenhum endereço foi recusado
        [1] Um endereço foi recusado
       *[other] { $refused } endereços foram recusados
    } por um limite de IP { $when }.
ranking-cut = Estes são os { $shown } primeiros. Filtre ou exporte a lista para ver mais.

see-them = Ver recusas
tenant-usage = Uso dos próprios limites
tenant-apart = À parte do uso
tenant-ip-hits = Recusas por IP: { $hits }
tenant-ip-hits-note = Recusas de um endereço que afetaram este cliente. Elas não gastaram nada da cota dele.
tenant-no-ip-hits = Nenhuma recusa por IP está ligada a este cliente.
windows-near = Janelas acima de { $pct }%
usage-idle = Nenhuma requisição contou para { $limits }.
usage-no-limits = Esta API não tem limite por cliente nem por chave.
usage-all-keys = Ver todas as chaves
keys-cut = Estas são as { $shown } com os maiores picos, de { $keys } chaves.
harm = Jornadas
idempotency-errors = Erros
duplicates-prevented = Duplicatas evitadas
too-large = Tamanho excedido (413)
no-idempotency-errors = Nenhum erro de idempotência.

hit-kind = Requisição recusada · { $status }
gates = Os limites desta rota, em ordem
gate-passed = Passou
gate-refused = Recusou
gate-undecided = Pode ter recusado
gate-unknown = Não se sabe
gate-never_reached = Não chegou aqui
gate-count = { $count } de { $max }
gate-unseen = Contagem fora do feed
gate-unnamed = Log sem o campo “{ $field }”
window-title = “{ $limit }” das { $from } às { $to }
clock-ahead = O relógio do log parece estar cerca de { $ms } ms adiantado em relação ao do limitador; o gráfico leva isso em conta.
clock-behind = O relógio do log parece estar cerca de { $ms } ms atrasado em relação ao do limitador; o gráfico leva isso em conta.
advertised = Retry-After dizia
real-reset = Espera real
advice-title = Causa e solução
advice-worst-window = Os números são os da pior janela.
whole-episode = Episódio inteiro
key-uses = Usos desta chave de idempotência
spenders-title = Quem gastou a janela
by-route = Por rota
by-tenant = Por cliente
by-address = Por endereço
by-journey = Por jornada
the-rest = o restante
this-request = Esta requisição
requests-all = { $all ->
        [1] A única requisição que sabidamente chegou
       *[other] Todas as { $all } requisições que sabidamente chegaram
    } a este limite
requests-some = { $shown } das { $all } requisições
the-request = A requisição
possibly-affected = Possível impacto
possible-episodes = Estas recusas não citam nenhum cliente e vieram de um endereço que este estava usando.
fact-route = Rota
fact-charged = Na cota de
fact-affected-by-journey = Afetado, pela jornada
fact-affected-by-claim = Afetado, segundo o log
fact-claimed = Cliente alegado
fact-journey-outcome = Resultado
fact-idempotency-key = Chave de idempotência
fact-original = Primeiro uso
fact-body-hash = Hash do corpo
fact-user-agent = User agent

episode-kind = Episódio
episode-hurt = Quem foi afetado
episode-charged = De quem era a cota
see-proof = Ver a prova
tied-to-none = Sem cliente ligado
write-reply = Redigir
reply-shown = Exibida

address-range = Faixa de endereços
address-unseen = Este endereço não fez nenhuma requisição { $when }.
address-answer = { $tenants ->
        [0] Nenhum cliente conhecido fez
        [1] Um cliente fez
       *[other] { $tenants } clientes fizeram
    } chamadas daqui { $when }, e { $refused ->
        [0] nenhuma requisição foi recusada por um limite de IP
        [1] um limite por IP recusou uma requisição
       *[other] um limite por IP recusou { $refused } requisições
    }.
address-answer-users = { $users ->
        [1] Um usuário final por vez
       *[other] Até { $users } usuários finais por minuto
    }, { $tenants ->
        [0] sem cliente conhecido
        [1] de um cliente
       *[other] de { $tenants } clientes
    }, { $users ->
        [1] fez
       *[other] fizeram
    } chamadas daqui { $when }, e { $refused ->
        [0] nenhuma requisição foi recusada por um limite de IP
        [1] um limite por IP recusou uma requisição
       *[other] um limite por IP recusou { $refused } requisições
    }.
address-minutes = Usuários e clientes por minuto
address-minutes-note = Os últimos 60 minutos em que ele fez alguma requisição.

journey-finished = Esta jornada foi concluída sem interrupção: { $requests } requisições em { $length }.
journey-unfinished = Nenhum 429 interrompeu esta jornada, e o log não mostra a conclusão dela: { $requests ->
        [1] uma requisição
       *[other] { $requests } requisições
    } em { $length }.
key-answer = Esta chave foi enviada { $uses ->
        [1] uma vez
       *[other] { $uses } vezes
    }. Execuções: { $ran }; respostas repetidas: { $replayed }; recusas: { $refused }.
key-answer-cut = Esta chave foi enviada mais de { $uses } vezes. Entre os envios mostrados, execuções: { $ran }; respostas repetidas: { $replayed }; recusas: { $refused }.
timeline-cut = Esta linha do tempo é longa, então mostra o início e o trecho em torno do horário pedido.

policy-fixed = Esta API tem { $limits } limites. Eles são iguais para todos os clientes e só mudam com um deploy.
policy-adjustable = Esta API tem { $limits } limites. Os valores são os padrões, e quem a opera pode alterá-los.
policy-limits = Limites de requisições
policy-limits-note = Na ordem em que são verificados.
before-auth = Verificado antes da autenticação
after-auth = Verificado após a autenticação
counts-attempts = Toda requisição que chega a ele, inclusive as recusadas
counts-allowed = Só requisições que passam por todos os limites
counts-auth_failures = Só 401s; quando se esgota, recusa também as chamadas válidas
policy-flows = Fluxos
policy-flows-note = O máximo de usuários por minuto que os limites comportam.
policy-caps = Tetos de tamanho e de lote
policy-assumptions = O que a política pressupõe
policy-keys = Requisições { $methods } aceitam uma Idempotency-Key de até { $length } caracteres ASCII visíveis, com escopo por { $per ->
        [key] chave de API
       *[tenant] cliente
    }.
policy-kept = Uma resposta 2xx fica guardada por { $length } e é devolvida se a mesma chamada se repetir. Qualquer outra resposta libera a chave.
policy-conflict = Outro método, caminho ou corpo recebe { $status } { $error }.
policy-in-progress = Uma repetição com a primeira chamada em andamento recebe { $status } { $error }.
policy-unsupported = Um upload multipart com o cabeçalho recebe { $status } { $error }.

stands-for = Em uma enxurrada, esta representa { $hits } recusas semelhantes no mesmo segundo.
