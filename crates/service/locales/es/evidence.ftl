# 429s that no limit is shown to explain, and logs that contradict their policy.

misfit-heading = La política no concuerda con este registro, así que sus veredictos pueden ser erróneos.
misfit-unexplained = De { $refused } rechazos, { $unexplained } ocurrieron sin que ningún límite estuviera agotado. Puede que a la política le falte un límite, tenga un “max” demasiado alto o cuente por el criterio equivocado, o que al registro le falten solicitudes.
misfit-overruns = { $allowed ->
        [one] Se permitió una solicitud
       *[other] Se permitieron { $allowed } solicitudes
    } aunque { $limits } estaba agotado. Revise sus valores de “max”, “algorithm” y “counts”.

verdict-deduced = Solo el límite “{ $limit }” pudo rechazar esta solicitud: { $who } tiene un cupo de { $allowance }, aunque el registro no lo muestra entero.
verdict-unseen = Esta solicitud recibió un 429, pero el registro muestra muy poco del tiempo anterior para saber si { $limits } estaba agotado.
verdict-upstream = Este 429 vino del servicio que está detrás de la pasarela, y no de un límite de la política.
verdict-limiter_outage = Esta solicitud fue rechazada junto con casi todas las demás, sin importar cuánto había enviado su cliente.
grounds-unseen = Las solicitudes del registro no llegan a la mitad de ese límite.
grounds-upstream = El registro de la pasarela indica que el propio servicio respondió 429.
grounds-limiter_outage = Probablemente el limitador o su almacén estaban caídos. Un único contador compartido por todos los clientes se vería igual.
settle-earlier = Empiece el registro al menos una ventana antes, para que muestre qué agotó el contador.

cause-upstream = Rechazo del servicio
cause-limiter_outage = Probable falla del limitador
evidence-upstream = La solicitud pasó los límites de la pasarela, y el servicio que está detrás respondió 429.
evidence-limiter_outage = Casi todos fueron rechazados a la vez: el limitador estaba caído, o un límite común a todos estaba agotado.
evidence-outage = Al menos entre las { $from } y las { $to }, se rechazaron { $refused } solicitudes de { $callers } clientes que estaban lejos de todo límite, y { $allowed ->
        [0] no se permitió ninguna
        [one] se permitió una
       *[other] se permitieron { $allowed }
    }.
check-upstream = Busque un límite en el servicio, o en algo a lo que este llame. Si los límites de esta política son los del propio servicio, compruebe que el registro tenga todas las solicitudes que cuentan.
check-limiter_outage = Revise el limitador y el almacén de sus contadores a esa hora, y si debe rechazar o permitir las solicitudes mientras ese almacén está caído.

evidence-several-callers = { $callers } clientes en una misma dirección hicieron { $requests } solicitudes, frente a un límite de { $allowance }; al más activo se le permitieron { $busiest }.
evidence-workers = Todos los Workers de Cloudflare llaman desde esta dirección, así que comparten su contador.
factor-preflights = Solicitudes preflight
evidence-preflights = { $preflights } de las { $admitted } solicitudes permitidas fueron OPTIONS, que los navegadores envían antes de llamar a otro sitio.
remedy-preflights = Las solicitudes OPTIONS de los navegadores también gastan este límite. La API puede dejar de contarlas, o permitir que los navegadores guarden la respuesta con Access-Control-Max-Age.

step-failed_and_held = Falló o se abandonó; la API pudo conservar la clave
original-ended = terminó con { $status }
