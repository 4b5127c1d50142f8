# Times as people write them, and whether a page is current.

zone-unknown = O fuso horário pedido é desconhecido ou ambíguo, então os horários estão em UTC. Use um nome como America/Sao_Paulo.
paused-while-in-use = Pausado durante a seleção

search-until = Até (opcional)
search-during = { $episodes ->
        [0] Não há episódio
        [one] Há um episódio
       *[other] Há { $episodes } episódios
    } em { $time } ({ $zone }).
search-many = Há mais episódios em { $time } ({ $zone }) do que os { $episodes } listados aqui. Reduza o período para ver os outros.
search-zone-assumed = Nenhum fuso horário foi encontrado no chamado, então o horário foi lido em { $zone }.

doubt-unknown_zone = “{ $written }” não é um fuso horário conhecido, então nenhum horário foi pesquisado. Qual é o fuso? Informe-o abaixo, ou use o desta página:
doubt-ambiguous_zone = “{ $written }” é ambíguo, então nenhum horário foi pesquisado. Qual é o fuso?
doubt-ambiguous_date = “{ $written }” pode ser lido com o dia e o mês trocados. A data seria esta?
doubt-repeated_time = Os relógios foram atrasados nesse dia, então “{ $written }” ocorreu duas vezes. A primeira foi pesquisada. Seria a segunda?
doubt-no_such_time = Não foi possível ler “{ $written }” como uma data e hora, então nenhum horário foi buscado. Informe-o abaixo.
doubt-other_times = O chamado tem outros horários, que não foram pesquisados: { $written }.
