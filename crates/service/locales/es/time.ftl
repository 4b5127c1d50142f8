# Times as people write them, and whether a page is current.

zone-unknown = La zona horaria solicitada es desconocida o ambigua, así que las horas están en UTC. Use un nombre como America/Bogota.
paused-while-in-use = En pausa durante la selección

search-until = Hasta (opcional)
search-during = { $episodes ->
        [0] No hay ningún episodio
        [one] Hay un episodio
       *[other] Hay { $episodes } episodios
    } en { $time } ({ $zone }).
search-many = Hay más episodios en { $time } ({ $zone }) que los { $episodes } que aparecen aquí. Acote el período para ver los demás.
search-zone-assumed = No se encontró una zona horaria en el ticket, así que su hora se leyó en { $zone }.

doubt-unknown_zone = «{ $written }» no es una zona horaria conocida, así que no se buscó ninguna hora. ¿Cuál es la zona? Indíquela abajo, o use la de esta página:
doubt-ambiguous_zone = «{ $written }» es ambiguo, así que no se buscó ninguna hora. ¿Cuál es la zona?
doubt-ambiguous_date = «{ $written }» puede leerse con el día y el mes al revés. ¿Se refería a esta fecha?
doubt-repeated_time = Ese día se atrasaron los relojes, así que «{ $written }» ocurrió dos veces. Se buscó la primera. ¿Se refería a la segunda?
doubt-no_such_time = No se pudo leer “{ $written }” como una fecha y hora, así que no se buscó ninguna hora. Indíquela abajo.
doubt-other_times = El ticket tiene otras horas, que no se buscaron: { $written }.
