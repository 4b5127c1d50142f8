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
reply-limit = O 429 veio do nosso limite de { $limit }.
reply-before-auth = Esse limite é verificado antes da leitura da chave de API, por isso é independente dos limites da sua conta.
reply-auth_lockout = Muitas chamadas desse endereço haviam falhado na autenticação, o que bloqueia também as chamadas válidas dele.
reply-bad_key = A maioria das chamadas desse endereço estava falhando na autenticação com 401, e cada uma delas contou mesmo assim.
reply-polling = A maioria das requisições que esgotaram o limite eram consultas de status.
reply-shared_ip = Vários usuários finais estavam no mesmo endereço ao mesmo tempo, o que é comum em redes móveis, e juntos esgotaram o limite.
reply-shared_key = Vários sistemas usavam a mesma chave de API ao mesmo tempo, e juntos esgotaram o limite dela.
reply-volume = Foram enviadas mais requisições do que o limite permite.
reply-neighbours = A maior parte do tráfego que esgotou o limite veio de terceiros no mesmo endereço.
reply-reset = O limite foi reiniciado às { $time }.
reply-proxy = As requisições dos seus usuários chegaram de um único endereço de proxy, então todos dividiram o limite de um só endereço.
reply-harm = Isso interrompeu { $interrupted } dos seus usuários{ $lost ->
        [0] .
        [1] , e um deles não havia concluído quando verificamos.
       *[other] , e { $lost } deles não haviam concluído quando verificamos.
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
reply-unexplained = Ela recebeu um 429, mas os nossos logs não a mostram perto de nenhum dos limites publicados.
reply-idempotency_conflict = Ela recebeu um { $status } porque a sua Idempotency-Key já havia sido usada em uma requisição diferente.
reply-idempotency_in_progress = Ela recebeu um { $status } porque a primeira chamada com a mesma Idempotency-Key ainda estava em andamento.
reply-idempotency_unsupported = Ela recebeu um { $status } porque uploads multipart não aceitam Idempotency-Key.
reply-original = A chave foi usada pela primeira vez na requisição { $id }, em { $time }.
reply-original-unnamed = A chave foi usada pela primeira vez em { $time }.
reply-differs = As duas requisições diferem em: { $parts }.
reply-constant-key = A mesma chave está sendo enviada em muitas requisições diferentes.
