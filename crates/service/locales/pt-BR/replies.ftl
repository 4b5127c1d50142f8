reply-greeting = Olá,
reply-request = Analisamos a requisição { $id }, feita em { $date } às { $time } ({ $zone }).
reply-request-unnamed = Analisamos a requisição feita em { $date } às { $time } ({ $zone }).
reply-episode = Analisamos { $hits ->
        [1] a sua requisição recusada
       *[other] as suas { $hits } requisições recusadas
    } entre { $from } e { $to } ({ $zone }).
reply-episode-untied = Analisamos as requisições recusadas entre { $from } e { $to } ({ $zone }).
reply-allowance = { $allowance } para cada { $per ->
        [ip] endereço IP
        [key] chave de API
       *[tenant] conta
    } (“{ $name }”)
reply-limit = O { $status } veio do nosso limite de { $limit }.
reply-limit-stale = O { $status } veio do nosso limite para cada { $per ->
        [ip] endereço IP
        [key] chave de API
       *[tenant] conta
    } (“{ $name }”).
reply-limit-likely = O { $status } muito provavelmente veio do nosso limite de { $limit }.
reply-before-auth = Esse limite é verificado antes da leitura da chave de API, por isso é independente dos limites da sua conta.
reply-auth_lockout = Muitas chamadas desse endereço haviam falhado na autenticação, o que bloqueia também as chamadas válidas dele.
reply-bad_key = A maioria das chamadas desse endereço estava falhando na autenticação com 401, e cada uma delas contou mesmo assim.
reply-polling = A maioria das requisições que esgotaram o limite eram consultas de status.
reply-shared_ip = Vários usuários estavam no mesmo endereço ao mesmo tempo, o que é comum em redes móveis e de escritório, e juntos esgotaram o limite.
reply-shared_key = Vários sistemas usavam a mesma chave de API ao mesmo tempo, e juntos esgotaram o limite dela.
reply-volume = O número de requisições atingiu o limite.
reply-neighbours = Esse endereço é compartilhado, e a maior parte do tráfego que esgotou o limite veio de terceiros.
reply-reset = O limite foi reiniciado às { $time }.
reply-proxy = As requisições dos seus usuários chegaram de um único endereço de proxy, então todos dividiram o limite de um só endereço.
reply-harm = Isso interrompeu { $interrupted ->
        [1] uma tentativa
       *[other] { $interrupted } tentativas
    } dos seus usuários{ $unfinished ->
        [0] .
        [1] , e uma não havia sido concluída quando verificamos.
       *[other] , e { $unfinished } não haviam sido concluídas quando verificamos.
    }
reply-sent = { $per ->
        [ip] Você enviou { $requests } requisições de { $subject }
        [key] A sua chave { $subject } enviou { $requests } requisições
       *[tenant] A sua conta enviou { $requests } requisições
    } em uma janela que permite { $max }.
reply-address = O endereço era { $address }.
reply-own-limits = Nesse período, o pico dos seus próprios limites foi de { $share }: { $peak } de { $max } requisições { $each } em “{ $limit }”.
reply-changes = O que mudar:
reply-fixed = Esses limites são iguais para todos os clientes e não podem ser aumentados para uma conta.
reply-ambiguous = Ela foi recusada por um limite de requisições, mas os nossos logs não mostram qual destes: { $limits }.
reply-unexplained = Ela recebeu um { $status }, mas os nossos logs não a mostram acima de nenhum dos limites publicados.
reply-idempotency_conflict = Ela recebeu um { $status } porque a sua chave de idempotência já havia sido usada em uma requisição diferente.
reply-idempotency_in_progress = Ela recebeu um { $status } porque a primeira chamada com a mesma chave de idempotência ainda estava em andamento.
reply-idempotency_unsupported = Ela recebeu um { $status } porque uploads multipart não aceitam chave de idempotência.
reply-original = A chave foi usada pela primeira vez na requisição { $id }, em { $time }.
reply-original-unnamed = A chave foi usada pela primeira vez em { $time }.
reply-differs = As duas requisições diferem em: { $parts }.
reply-constant-key = A mesma chave está sendo enviada em muitas requisições diferentes.
reply-whose-unknown = Esse limite é compartilhado por todos na mesma rede, e os nossos logs não mostram que as requisições que o esgotaram eram suas.
reply-possibly-yours = Esse limite é compartilhado por todos na mesma rede, então essas requisições podem não ter sido suas.
reply-unseen = Ela recebeu um { $status }, mas os nossos logs mostram pouco do período anterior para dizer se ela atingiu o nosso limite de { $limit }.
reply-unlisted = Ela foi recusada por um limite chamado “{ $limit }”, que não está entre os nossos limites publicados.
reply-upstream = O { $status } dela veio de um serviço atrás do nosso gateway, e não de um dos nossos limites publicados.
reply-limiter_outage = Ela recebeu um { $status } em um momento em que quase todos foram recusados. Isso ocorreu do nosso lado, e não por causa dos seus próprios limites.
reply-original-failed = Essa chamada terminou com { $status }, mas ainda assim pode ter sido executada.
