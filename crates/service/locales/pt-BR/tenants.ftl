column-other-429s = Outros 429s
tenant-only-named = { $hits ->
        [1] Um dos 429s deste cliente o cita
       *[other] { $hits } dos 429s deste cliente o citam
    } sem prova de que foi ele quem enviou a requisição.
tenant-other-429s = Outros 429s: { $hits }
tenant-other-429s-note = Não se sabe de nenhum limite da política que os tenha gerado. O cliente também os vê, e não é culpado por eles.
diagnosed-unknown = uma causa que não é conhecida
diagnosed-unlisted = “{ $limit }”, que não está na política, então a causa não é conhecida
diagnosed-an-ip-limit = um dos limites por IP, mas o log não permite saber qual
diagnosed-upstream = um serviço atrás do gateway, e não de um limite da política
diagnosed-outage = um período em que quase todos foram recusados, e não dos limites dele
api-key-of = Chave de API de { $tenant }
api-key-answer = { $hits ->
        [0] Esta chave não foi limitada
        [1] Esta chave foi limitada uma vez
       *[other] Esta chave foi limitada { $hits } vezes
    } { $when }.
api-key-peak = O pico dela foi de { $share } de “{ $limit }”.
api-keys-answer = Chaves de API sem cliente que passaram de 80% de um limite { $when }: { $near } de { $keys }.
first-of = Estes são os { $shown } primeiros de { $all }.

column-open = Em aberto
column-unknown = Desconhecido
outcome-open = Em aberto: o log ainda não cobre a hora em que ela pode ser concluída
outcomes-interrupted = Um 429 interrompeu { $journeys ->
        [1] uma tentativa
       *[other] { $journeys } tentativas
    }.
outcomes-recovered = { $journeys ->
        [1] Uma foi retomada
       *[other] { $journeys } foram retomadas
    }.
outcomes-lost = { $journeys ->
        [1] Uma foi perdida
       *[other] { $journeys } foram perdidas
    }.
outcomes-open = { $journeys ->
        [1] Uma segue
       *[other] { $journeys } seguem
    } em aberto, pois o log ainda não cobre a hora seguinte ao 429.
outcomes-unknown = Para { $journeys ->
        [1] uma
       *[other] { $journeys }
    }, o log não permite saber se o usuário concluiu.
journey-refused = Esta jornada foi recusada { $hits ->
        [1] uma vez
       *[other] { $hits } vezes
    }. A última interrupção foi na etapa “{ $step }”, e { $outcome ->
        [recovered] depois ela foi retomada
        [lost] ela não foi concluída na hora seguinte
        [open] ela segue em aberto: o log ainda não cobre a hora em que pode ser concluída
       *[unknown] o feed não mostra se ela foi concluída
    }.
journey-refused-aside = Esta jornada foi recusada { $hits ->
        [1] uma vez
       *[other] { $hits } vezes
    }, mas em nenhuma das suas etapas. { $finished ->
        [true] Ela foi concluída.
       *[false] As requisições abaixo não mostram a conclusão dela.
    }
journey-long = Esta jornada não recebeu nenhum 429. Ela tem mais do que as { $requests } requisições mostradas.

idempotency-key-of = Chave de idempotência de { $owner }
idempotency-key-owners = Vários chamadores usaram esta chave, e as chamadas de um nada têm a ver com as do outro. Escolha de quem quer ver.
search-owner-unknown = O chamado não diz de qual dos usuários dessa chave de idempotência ele veio.

actual-undecided = Para { $journeys ->
        [1] uma tentativa interrompida
       *[other] { $journeys } tentativas interrompidas
    }, o log não mostra se o usuário concluiu.
trouble-near_limit-key = A chave de API { $key } chegou a { $share } do limite { $limit } ({ $peak } de { $max }).
