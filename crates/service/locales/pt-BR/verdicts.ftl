subject = { $per ->
        [ip] o endereço
        [key] a chave
       *[tenant] o cliente
    } { $name }
subject-unnamed = { $per ->
        [ip] um endereço não identificado
        [key] uma chave não identificada
       *[tenant] um cliente não identificado
    } no log

kind-rate_limited = Limite excedido
kind-idempotency_conflict = Conflito de chave
kind-idempotency_in_progress = Chave em uso
kind-idempotency_unsupported = Chave não aceita
undecided = Sem limite identificado

basis-reported = Informado
basis-counted = Contado
basis-deduced = Deduzido
basis-ambiguous = Ambíguo
basis-unexplained = Inexplicado

verdict-limit = O limite “{ $limit }” recusou esta requisição: { $who } havia esgotado a cota de { $allowance }.
verdict-lockout = O limite “{ $limit }” recusou esta requisição: { $who } havia atingido { $allowance }, o que bloqueia também as chamadas válidas.
verdict-unknown-limit = A API diz que um limite chamado “{ $limit }” recusou esta requisição, mas esse limite não existe na política.
verdict-ambiguous = Um limite recusou esta requisição, mas o log não permite saber se foi { $limits }.
verdict-unexplained = Esta requisição foi recusada, mas nenhum limite da política estava esgotado.
verdict-conflict = Esta requisição reutilizou uma chave de idempotência com outro { $parts }.
verdict-conflict-unseen = Esta requisição reutilizou uma chave de idempotência que a API havia guardado para outra requisição.
verdict-in-progress = Esta requisição repetiu uma chave de idempotência enquanto a primeira chamada ainda estava em andamento.
verdict-unsupported = Esta requisição enviou uma chave de idempotência em um upload multipart, o que a API não aceita.

grounds-reported = O evento do próprio limitador indica o limite.
grounds-error-code = É o que diz o código de erro da API.
grounds-counted = A reprodução do log mostra que este foi o primeiro limite, na ordem, com o contador cheio.
grounds-multipart = O log não tem código de erro, mas mostra o status, a chave e um corpo multipart.
grounds-earlier-use = O log não tem código de erro, mas mostra um uso anterior da chave.
grounds-only-limit = Nenhum contador comprova, mas esta rota não tem outro limite.
grounds-others-had-room = Nenhum contador comprova, mas o log mostra que os outros limites tinham folga.
grounds-ambiguous = Todos eles são compatíveis com o que o log mostra.
grounds-no-route = A requisição não corresponde a nenhuma rota da política.
grounds-unexplained = Pode estar faltando um feed, pode haver outro limitador na frente, ou a política pode estar desatualizada.

settle-title = O que tiraria a dúvida
settle-field = Registre o campo “{ $field }” no log. Sem ele, não é possível reproduzir esse contador.
settle-route = Se a API limita esta rota, adicione-a à política.
settle-allowed = Envie também as requisições permitidas. Este feed mostra só recusas, e são as requisições que passaram por um contador que provam que ele estava cheio.
settle-times = Registre os horários com milissegundos. Outras requisições têm o mesmo timestamp que esta, então não se sabe a ordem delas.
settle-feeds = Confira se todos os servidores e pontos de borda enviam seus eventos.
settle-policy = Compare a política com os limites em produção.
settle-limit-field = Faça o limitador registrar o nome do limite no campo “limit”, o que resolve todos os vereditos.

cause-auth_lockout = Bloqueio de autenticação
cause-bad_key = Chave de API inválida
cause-polling = Polling de status
cause-shared_ip = IP compartilhado
cause-shared_key = Chave compartilhada
cause-volume = Pura demanda
cause-unseen = Causa fora do feed
cause-neighbours = Terceiros no mesmo endereço
cause-address = O limite de um endereço IP
cause-address-failures = Falhas de autenticação no endereço
factor = Também
factor-early_retries = Retries precoces
factor-futile_retries = Retries inúteis
factor-speculative_init = Inícios sem uso
factor-boundary_burst = Rajada na virada
factor-proxy_address = Endereço de proxy

evidence-auth_lockout = { $failures } falhas de autenticação bloquearam o endereço, e mais { $refused ->
        [1] uma chamada foi recusada
       *[other] { $refused } chamadas foram recusadas
    } nessa janela.
evidence-bad_key = { $failures } das { $admitted } requisições que passaram falharam na autenticação.
evidence-polling = { $reads } de { $requests } requisições eram consultas de status, para um limite de { $allowance }.
evidence-shared_ip = { $users } usuários finais em um mesmo endereço fizeram { $requests } requisições, para um limite de { $allowance }.
evidence-shared_key = { $callers } sistemas fizeram { $requests } requisições com a mesma chave, para um limite de { $allowance }; o mais ativo fez { $busiest }.
evidence-volume = Chegaram { $requests } requisições, para um limite de { $allowance }.
evidence-unseen = O feed não mostra as requisições que esgotaram a janela.
evidence-early_retries = { $repeats } requisições recusadas foram reenviadas antes de o limite reiniciar.
evidence-futile_retries = { $repeats } requisições repetiram um 4xx que não tem como dar certo.
evidence-speculative_init = { $unused } de { $starts } jornadas não passaram do início.
evidence-boundary_burst = { $admitted } requisições passaram na virada, no intervalo de uma só janela, com um limite de { $max }.
evidence-proxy_address = O endereço contado é privado ou de um proxy conhecido, então todos que estão atrás dele dividem um só contador.
evidence-other-window = Visto em outra janela deste episódio.

gist-auth_lockout = Pare o job que usa a chave errada.
gist-bad_key = Corrija a chave.
gist-polling = Espace o polling.
gist-shared_ip = Avise os usuários de que a rede deles está congestionada.
gist-shared_key = Dê a cada job uma chave própria.
gist-volume = Espace ou enfileire as chamadas.

pattern-constant_key = Sempre a mesma chave
pattern-reused_across_routes = Mesma chave em várias rotas
pattern-body_changed = Corpo alterado no retry
pattern-retried_too_soon = Retry antes do fim da 1ª chamada
pattern-multipart_upload = Chave em upload multipart
pattern-unknown = Primeiro uso fora do feed
evidence-constant_key = A mesma chave é enviada em muitas requisições diferentes, então todas depois da primeira dão conflito.
evidence-reused_across_routes = Uma mesma chave foi enviada a mais de um método ou caminho.
evidence-body_changed = A nova tentativa tinha um corpo diferente do da primeira chamada, por exemplo, com um novo timestamp.
evidence-retried_too_soon = O cliente desistiu de esperar antes de a primeira chamada terminar.
evidence-multipart_upload = O cabeçalho é adicionado a todas as chamadas, inclusive aos uploads.
evidence-unknown = O log não contém a chamada com a qual esta colidiu.
differs-in = diferença de { $parts }

step-first_use = Primeiro uso
step-failed = Falhou, e a chave ficou livre
step-reused = Reúso legítimo
step-replayed = Resposta repetida: duplicata evitada
step-in_progress = Em andamento
step-conflict = Conflito
step-unsupported = Não aceita
step-turned_away = Recusada antes da leitura da chave

outcome-recovered = Retomada: concluída em até uma hora
outcome-lost = Perdida: sem registro de conclusão
outcome-unknown = Desconhecido: o feed não mostra quais jornadas são concluídas

episode-summary = O limite “{ $limit }” recusou { $hits ->
        [1] uma requisição que { $who } enviou
       *[other] { $hits } requisições que { $who } enviou ao longo de { $length }
    }.

diagnosis = { $hits ->
        [1] O único 429 deste cliente veio
       *[other] { $share } dos 429s deste cliente ({ $hits } no total) vieram
    } de { $source }; { $own }.
diagnosis-clear = Este cliente não recebeu nenhum 429; { $own }.
diagnosis-possible = Nenhum 429 está ligado a este cliente, mas um endereço que ele usou foi recusado antes da autenticação, então ele pode ter sido afetado; { $own }.
diagnosis-idle = O log não mostra nenhuma requisição deste cliente neste período.
diagnosis-own-peak = o pico dos limites do próprio cliente foi de { $share } ({ $limit })
diagnosis-own-unused = o cliente não usou nenhum dos próprios limites
diagnosis-idempotency = Ele teve { $hits ->
        [1] um erro
       *[other] { $hits } erros
    } de idempotência.
source-shared_ip = { $subjects ->
        [1] um endereço compartilhado
       *[other] { $subjects } endereços compartilhados
    } com outros usuários
source-auth_lockout = { $subjects ->
        [1] um endereço bloqueado
       *[other] { $subjects } endereços bloqueados
    } por falhas de autenticação
source-bad_key = { $subjects ->
        [1] um endereço esgotado
       *[other] { $subjects } endereços esgotados
    } por chamadas com chave inválida
source-polling-ip = polling de status que atingiu o limite por IP em { $subjects ->
        [1] um endereço
       *[other] { $subjects } endereços
    }
source-volume-ip = pura demanda que atingiu o limite por IP em { $subjects ->
        [1] um endereço
       *[other] { $subjects } endereços
    }
source-neighbours = { $subjects ->
        [1] um endereço
       *[other] { $subjects } endereços
    } cujo limite foi esgotado por terceiros
source-polling = polling de status acima de “{ $limit }”
source-shared_key = vários sistemas que compartilham { $subjects ->
        [1] uma chave
       *[other] { $subjects } chaves
    } em “{ $limit }”
source-volume = pura demanda acima de “{ $limit }”
source-limit = “{ $limit }”
source-undecided = um dos limites dele, embora o log não permita saber qual
