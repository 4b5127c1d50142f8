# Limits, their algorithms and overrides, and drift from the policy.

each-seconds = { $count ->
        [1] por segundo
       *[other] a cada { $count } segundos
    }
each-minutes = { $count ->
        [1] por minuto
       *[other] a cada { $count } minutos
    }
each-hours = { $count ->
        [1] por hora
       *[other] a cada { $count } horas
    }
each-days = { $count ->
        [1] por dia
       *[other] a cada { $count } dias
    }
allowance-burst = { $rate } (até { $burst } de uma vez)
at-once = de uma vez

algorithm-fixed = As janelas seguem o relógio
algorithm-fixed_from_first = A janela abre com a sua primeira requisição
algorithm-sliding_log = Cada requisição conta pela duração de uma janela
algorithm-sliding_counter = A janela desliza, estimada pela janela atual do relógio e pela anterior
algorithm-token_bucket = Um balde de fichas reposto de modo uniforme
policy-overrides = Exceções
column-for = Para

counts-tokens = Toda requisição que encontra uma ficha, mesmo que um limite posterior a recuse
evidence-volume-long = Chegaram pelo menos { $requests } requisições, para um limite de { $allowance }.
reply-reset-later = O limite volta a permitir requisições a partir de { $time }.
window-in-part = O gráfico e os números abaixo só vão até o início do minuto anterior ao desta requisição.
remedy-long-lockout = Encontre e pare o job que está usando uma chave errada ou revogada. O bloqueio termina sozinho quando as falhas expiram.
keys-unlike = Estas chaves têm limites diferentes. Os números e o gráfico acima usam o de { $key }: escolha outra chave para ver o dela.
current-unopened = Abre com a sua próxima requisição
current-sliding = Cai à medida que as requisições expiram
current-refilling = Cai à medida que o balde é reposto
own-summary-bucket-room = A sua maior rajada { $when } usou { $peak } das { $max } requisições que “{ $limit }” permite de uma vez, e sobraram { $headroom }.
own-summary-bucket-empty = A sua maior rajada { $when } usou todas as { $max } requisições que “{ $limit }” permite de uma vez.

grounds-authenticated = Nenhum contador prova isso, mas a fonte mostra que a autenticação ocorreu, então os limites anteriores a ela foram superados.
grounds-unauthenticated = Nenhum contador prova isso, mas a fonte mostra que a autenticação não ocorreu, então nenhum limite posterior a ela foi alcançado.

legend-policy-change = Mudança de política
chart-policy-change = A política mudou em { $time }

drift-steady = Para “{ $limit }”, a política diz { $max }; { $observed } foram permitidas em cada janela desde { $since } (visto por último em { $last }, por exemplo para { $subject }).
drift-varying = Para “{ $limit }”, a política diz { $max }; até { $observed } foram permitidas em uma janela desde { $since } (visto por último em { $last }, por exemplo para { $subject }).
drift-short = Para “{ $limit }”, a política diz { $max }; as recusas começaram depois de { $observed } em uma janela desde { $since } (visto por último em { $last }, por exemplo para { $subject }).
drift-remedy = Se o limite mudou, aplique uma nova versão da política a partir desse horário.
