column-other-429s = Otros 429
tenant-only-named = { $hits ->
        [one] Uno de los 429 de este cliente lo menciona
       *[other] { $hits } de los 429 de este cliente lo mencionan
    } sin prueba de que él enviara la solicitud.
tenant-other-429s = Otros 429: { $hits }
tenant-other-429s-note = No consta que los generara ningún límite de la política. El cliente también los ve, y no se le culpa por ellos.
diagnosed-unknown = una causa que no se conoce
diagnosed-unlisted = “{ $limit }”, que no está en la política, así que no se conoce la causa
diagnosed-an-ip-limit = uno de los límites por IP, aunque el registro no permite saber cuál
diagnosed-upstream = un servicio detrás del gateway, y no de un límite de la política
diagnosed-outage = un período en el que casi todos fueron rechazados, y no de sus propios límites
api-key-of = Clave de API de { $tenant }
api-key-answer = { $hits ->
        [0] Esta clave no fue limitada
        [one] Esta clave fue limitada una vez
       *[other] Esta clave fue limitada { $hits } veces
    } { $when }.
api-key-peak = Su pico fue del { $share } de “{ $limit }”.
api-keys-answer = Claves de API sin cliente que superaron el 80% de un límite { $when }: { $near } de { $keys }.
first-of = Estos son los primeros { $shown } de { $all }.

column-open = Aún abiertos
column-unknown = Desconocido
outcome-open = Aún abierto: el registro todavía no cubre la hora en la que puede terminar
outcomes-interrupted = Un 429 interrumpió { $journeys ->
        [one] un intento
       *[other] { $journeys } intentos
    }.
outcomes-recovered = { $journeys ->
        [one] Se retomó uno
       *[other] Se retomaron { $journeys }
    }.
outcomes-lost = { $journeys ->
        [one] Se perdió uno
       *[other] Se perdieron { $journeys }
    }.
outcomes-open = { $journeys ->
        [one] Uno sigue abierto
       *[other] { $journeys } siguen abiertos
    }, porque el registro todavía no cubre la hora siguiente al 429.
outcomes-unknown = Para { $journeys ->
        [one] uno
       *[other] { $journeys }
    }, el registro no permite saber si el usuario terminó.
journey-refused = Este recorrido fue rechazado { $hits ->
        [one] una vez
       *[other] { $hits } veces
    }. La última interrupción fue en el paso “{ $step }”, y { $outcome ->
        [recovered] luego se retomó
        [lost] no terminó en la hora siguiente
        [open] sigue abierto: el registro todavía no cubre la hora en la que puede terminar
       *[unknown] la fuente no muestra si terminó
    }.
journey-refused-aside = Este recorrido fue rechazado { $hits ->
        [one] una vez
       *[other] { $hits } veces
    }, pero en ninguno de sus pasos. { $finished ->
        [true] Terminó.
       *[false] Las solicitudes de abajo no muestran que haya terminado.
    }
journey-long = Este recorrido no recibió ningún 429. Tiene más que las { $requests } solicitudes mostradas.

idempotency-key-of = Clave de idempotencia de { $owner }
idempotency-key-owners = Varios usaron esta clave, y las llamadas de uno no tienen que ver con las del otro. Elija de quién quiere verlas.
search-owner-unknown = El ticket no dice de cuál de los que usaron esa clave de idempotencia proviene.

actual-undecided = Para { $journeys ->
        [one] un intento interrumpido
       *[other] { $journeys } intentos interrumpidos
    }, el registro no muestra si el usuario terminó.
trouble-near_limit-key = La clave de API { $key } llegó al { $share } del límite { $limit } ({ $peak } de { $max }).
