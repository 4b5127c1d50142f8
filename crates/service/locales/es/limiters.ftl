# Limits, their algorithms and overrides, and drift from the policy.

each-seconds = { $count ->
        [1] por segundo
       *[other] cada { $count } segundos
    }
each-minutes = { $count ->
        [1] por minuto
       *[other] cada { $count } minutos
    }
each-hours = { $count ->
        [1] por hora
       *[other] cada { $count } horas
    }
each-days = { $count ->
        [1] por día
       *[other] cada { $count } días
    }
allowance-burst = { $rate } (hasta { $burst } a la vez)
at-once = a la vez

algorithm-fixed = Las ventanas siguen el reloj
algorithm-fixed_from_first = La ventana se abre con su primera solicitud
algorithm-sliding_log = Cada solicitud cuenta durante lo que dura una ventana
algorithm-sliding_counter = La ventana se desliza, estimada con la ventana actual del reloj y la anterior
algorithm-token_bucket = Un cubo de fichas que se repone de modo uniforme
policy-overrides = Excepciones
column-for = Para

counts-tokens = Toda solicitud que encuentra una ficha, aunque un límite posterior la rechace
evidence-volume-long = Llegaron al menos { $requests } solicitudes, frente a un límite de { $allowance }.
reply-reset-later = El límite vuelve a permitir solicitudes desde el { $time }.
window-in-part = El gráfico y las cifras de abajo solo llegan hasta el inicio del minuto anterior al de esta solicitud.
remedy-long-lockout = Localice y detenga el proceso que usa una clave incorrecta o revocada. El bloqueo se levanta solo cuando caducan los fallos.
keys-unlike = Estas claves tienen límites distintos. Las cifras y el gráfico de arriba usan el de { $key }: elija otra clave para ver el suyo.
current-unopened = Se abre con su próxima solicitud
current-sliding = Baja a medida que caducan las solicitudes
current-refilling = Baja a medida que se repone el cubo
own-summary-bucket-room = Su mayor ráfaga { $when } usó { $peak } de las { $max } solicitudes que “{ $limit }” permite a la vez, y sobraron { $headroom }.
own-summary-bucket-empty = Su mayor ráfaga { $when } usó las { $max } solicitudes que “{ $limit }” permite a la vez.

grounds-authenticated = Ningún contador lo prueba, pero la fuente muestra que hubo autenticación, así que se pasaron los límites anteriores a ella.
grounds-unauthenticated = Ningún contador lo prueba, pero la fuente muestra que no hubo autenticación, así que no se llegó a ningún límite posterior a ella.

legend-policy-change = Cambio de política
chart-policy-change = La política cambió el { $time }

drift-steady = Para “{ $limit }”, la política dice { $max }; se permitieron { $observed } en cada ventana desde el { $since } (visto por última vez el { $last }, por ejemplo para { $subject }).
drift-varying = Para “{ $limit }”, la política dice { $max }; se permitieron hasta { $observed } en una ventana desde el { $since } (visto por última vez el { $last }, por ejemplo para { $subject }).
drift-short = Para “{ $limit }”, la política dice { $max }; los rechazos empezaron tras { $observed } en una ventana desde el { $since } (visto por última vez el { $last }, por ejemplo para { $subject }).
drift-remedy = Si el límite cambió, aplique una nueva versión de la política a partir de esa hora.
