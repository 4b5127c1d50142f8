# 429s that no limit is shown to explain, and logs that contradict their policy.

misfit-heading = A política não condiz com este log, então seus veredictos podem estar errados.
misfit-unexplained = De { $refused } recusas, { $unexplained } ocorreram sem que nenhum limite estivesse esgotado. Pode faltar um limite na política, o “max” pode estar alto demais ou a contagem pode usar o critério errado; ou podem faltar requisições no log.
misfit-overruns = { $allowed ->
        [one] Uma requisição foi permitida
       *[other] { $allowed } requisições foram permitidas
    } embora { $limits } estivesse esgotado. Confira seus valores de “max”, “algorithm” e “counts”.

verdict-deduced = Só o limite “{ $limit }” pode ter recusado esta requisição: { $who } tem uma cota de { $allowance }, embora o log não a mostre inteira.
verdict-unseen = Esta requisição recebeu um 429, mas o log mostra muito pouco do tempo anterior para dizer se { $limits } estava esgotado.
verdict-upstream = Este 429 veio do serviço atrás do gateway, e não de um limite da política.
verdict-limiter_outage = Esta requisição foi recusada junto com quase todas as outras, não importa quanto o cliente tinha enviado.
grounds-unseen = As requisições do log não chegam à metade desse limite.
grounds-upstream = O log do gateway indica que o próprio serviço respondeu 429.
grounds-limiter_outage = É provável que o limitador ou seu armazenamento estivesse fora do ar. Um único contador compartilhado por todos os clientes teria a mesma aparência.
settle-earlier = Comece o log pelo menos uma janela antes, para que ele mostre o que esgotou o contador.

cause-upstream = Recusa do serviço
cause-limiter_outage = Provável falha do limitador
evidence-upstream = A requisição passou pelos limites do gateway, e o serviço atrás dele respondeu 429.
evidence-limiter_outage = Quase todos foram recusados ao mesmo tempo: o limitador estava fora do ar, ou um limite comum a todos estava esgotado.
evidence-outage = Pelo menos entre { $from } e { $to }, { $callers } clientes que estavam longe de qualquer limite tiveram { $refused } requisições recusadas, e { $allowed ->
        [0] nenhuma foi permitida
        [one] uma foi permitida
       *[other] { $allowed } foram permitidas
    }.
check-upstream = Procure um limite no serviço, ou em algo que ele chame. Se os limites desta política são os do próprio serviço, confira se o log tem todas as requisições que eles contam.
check-limiter_outage = Verifique o limitador e o armazenamento de seus contadores nesse horário, e se ele deve recusar ou permitir requisições enquanto esse armazenamento está fora do ar.

evidence-several-callers = { $callers } clientes em um mesmo endereço fizeram { $requests } requisições, para um limite de { $allowance }; o mais ativo teve { $busiest } permitidas.
evidence-workers = Todos os Workers da Cloudflare chamam a partir deste endereço, então compartilham seu contador.
factor-preflights = Requisições de preflight
evidence-preflights = { $preflights } das { $admitted } requisições permitidas foram OPTIONS, que os navegadores enviam antes de chamar outro site.
remedy-preflights = As requisições OPTIONS dos navegadores também gastam este limite. A API pode deixar de contá-las, ou permitir que os navegadores guardem a resposta com Access-Control-Max-Age.

step-failed_and_held = Falhou ou foi abandonada; a API pode ter mantido a chave
original-ended = terminou com { $status }
