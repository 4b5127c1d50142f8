# Reexecução de um período armazenado com outra política.

section-what-ifs = E se
what-ifs-answer = Veja quais recusas { $when } sumiriam, surgiriam ou só mudariam de limite se um limite fosse outro.
what-ifs-read-only = Um cenário reexecuta as requisições armazenadas com outra política. Operações e administradores podem iniciar um.
what-ifs-earlier = Cenários anteriores
no-what-ifs = Nenhum foi executado ainda.
what-if-new = Altere os limites
what-if-new-note = Isto só reexecuta o período. Não muda a API nem a política dela aqui.
what-if-start = Reexecutar
what-if-whole = Ou edite a política inteira
what-if-policy = A política alterada
what-if-not-started = Nada foi reexecutado: { $why }
setting-max = Máximo
setting-window = Janela
setting-burst = Rajada
setting-algorithm = Algoritmo
setting-ipv6_prefix = Prefixo IPv6
column-before = Antes
column-after = Depois
column-vanish = Somem
column-appear = Surgem
column-move = Mudam

what-if-unchanged = A política sem alterações
what-if-queued = Aguardando
what-if-running = Reexecutando
what-if-cancelled = Cancelado
what-if-failed = Falhou
what-if-queued-answer = Está aguardando que um servidor o execute.
what-if-running-answer = Já reexecutou { $pct }% do período. Ele continua se você sair desta página.
what-if-cancelled-answer = Foi cancelado em { $pct }% e não tem resultado.
what-if-failed-answer = Falhou. A causa está no log do servidor.
what-if-cancel = Cancelar
what-if-refresh = Atualizar

what-if-same = Nada mudaria: { $hits } de { $events } requisições seriam recusadas, como foram.
what-if-answer = De { $events } requisições, { $after } seriam recusadas em vez de { $before }: { $parts }.
what-if-vanished = { $hits ->
        [1] uma recusa some
       *[other] { $hits } recusas somem
    }
what-if-appeared = { $hits ->
        [1] surge uma nova recusa
       *[other] surgem { $hits } novas recusas
    }
what-if-moved = { $hits ->
        [1] uma só muda
       *[other] { $hits } só mudam
    } de limite
what-if-move = De { $from } para { $to }: { $hits }.
what-if-vanish-note = Recusadas antes, e permitidas com a alteração
what-if-appear-note = Permitidas antes, e recusadas com a alteração
what-if-move-note = Ainda recusadas, mas por outro limite
what-if-by-limit = Por limite
what-if-by-tenant = Por cliente
what-if-by-tenant-note = Os que mais mudam vêm primeiro.
what-if-undecided = indefinido
what-if-no-tenant = Sem vínculo com um cliente
what-if-no-hits = Nenhuma requisição é recusada, com ou sem a alteração.
what-if-cut = Só os primeiros { $shown } são exibidos. O JSON tem todos.

caveat-later-steps = As etapas seguintes dos usuários recusados não estão no histórico. Se tivessem passado, teriam enviado mais requisições; por isso, um limite mais folgado pode ajudar menos do que aparece aqui. As novas tentativas deles são reexecutadas como estão no log.
caveat-unreproduced = Com a política real, a reexecução responde a { $requests } das requisições de modo diferente do log: o relógio dele está defasado, faltam eventos ou campos, ou a política está desatualizada. Onde a alteração não faz diferença para elas, ficam como estão no log.
caveat-unchecked = O log não informa cliente ou chave em { $hits } das recusas que somem, então um limite posterior ainda poderia recusá-las.
caveat-whole-seconds = O log só tem segundos inteiros, então as requisições de cada segundo são tratadas como igualmente espaçadas. Se vieram em rajadas, um bucket ou uma janela deslizante recusaria mais do que aparece aqui.
caveat-versions = A política real mudou durante este período. O cenário aplica uma só política a todo ele.
