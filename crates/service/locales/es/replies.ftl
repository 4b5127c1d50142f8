reply-greeting = Hola:
reply-request = Revisamos la solicitud { $id }, realizada el { $date } a las { $time } ({ $zone }).
reply-request-unnamed = Revisamos la solicitud realizada el { $date } a las { $time } ({ $zone }).
reply-episode = Revisamos { $hits ->
        [1] su solicitud rechazada
       *[other] sus { $hits } solicitudes rechazadas
    } entre el { $from } y el { $to } ({ $zone }).
reply-episode-untied = Revisamos las solicitudes rechazadas entre el { $from } y el { $to } ({ $zone }).
reply-allowance = { $allowance } para cada { $per ->
        [ip] dirección IP
        [key] clave de API
       *[tenant] cuenta
    } (“{ $name }”)
reply-limit = El { $status } provino de nuestro límite de { $limit }.
reply-limit-stale = El { $status } provino de nuestro límite para cada { $per ->
        [ip] dirección IP
        [key] clave de API
       *[tenant] cuenta
    } (“{ $name }”).
reply-limit-likely = Lo más probable es que el { $status } proviniera de nuestro límite de { $limit }.
reply-before-auth = Ese límite se comprueba antes de leer la clave de API, por lo que es independiente de los límites de su cuenta.
reply-auth_lockout = Demasiadas llamadas desde esa dirección habían fallado la autenticación, y eso bloquea también sus llamadas válidas.
reply-bad_key = La mayoría de las llamadas desde esa dirección fallaban la autenticación con un 401, y aun así cada una contó.
reply-polling = La mayoría de las solicitudes que agotaron el límite eran consultas de estado.
reply-shared_ip = Varios usuarios estaban en una misma dirección a la vez, algo habitual en redes móviles y de oficina, y entre todos agotaron el límite.
reply-shared_key = Varios sistemas usaban la misma clave de API a la vez, y entre todos agotaron su límite.
reply-volume = El número de solicitudes alcanzó el límite.
reply-neighbours = Esa dirección es compartida, y la mayor parte del tráfico que agotó el límite provino de terceros.
reply-reset = El límite se restableció a las { $time }.
reply-proxy = Las solicitudes de sus usuarios llegaron desde una única dirección de proxy, así que todos compartieron el límite de una sola dirección.
reply-harm = Interrumpió { $interrupted ->
        [one] un intento
       *[other] { $interrupted } intentos
    } de sus usuarios{ $unfinished ->
        [0] .
        [1] , y uno no había terminado cuando lo revisamos.
       *[other] , y { $unfinished } no habían terminado cuando lo revisamos.
    }
reply-sent = { $per ->
        [ip] Usted envió { $requests } solicitudes desde { $subject }
        [key] Su clave { $subject } envió { $requests } solicitudes
       *[tenant] Su cuenta envió { $requests } solicitudes
    } en una ventana que permite { $max }.
reply-address = La dirección era { $address }.
reply-own-limits = En ese tiempo, el pico de sus propios límites fue del { $share }: { $peak } de { $max } solicitudes { $each } en “{ $limit }”.
reply-changes = Qué cambiar:
reply-fixed = Estos límites son iguales para todos los clientes y no se pueden aumentar para una cuenta.
reply-ambiguous = Fue rechazada por un límite de solicitudes, pero nuestros registros no muestran cuál de estos: { $limits }.
reply-unexplained = Recibió un { $status }, pero nuestros registros no la muestran por encima de ninguno de los límites publicados.
reply-idempotency_conflict = Recibió un { $status } porque su clave de idempotencia ya se había usado en una solicitud distinta.
reply-idempotency_in_progress = Recibió un { $status } porque la primera llamada con esa clave de idempotencia seguía en curso.
reply-idempotency_unsupported = Recibió un { $status } porque las subidas multipart no admiten clave de idempotencia.
reply-original = La clave se usó por primera vez en la solicitud { $id }, el { $time }.
reply-original-unnamed = La clave se usó por primera vez el { $time }.
reply-differs = Las dos solicitudes difieren en: { $parts }.
reply-constant-key = La misma clave se está enviando con muchas solicitudes distintas.
reply-whose-unknown = Ese límite lo comparten todos en la misma red, y nuestros registros no muestran que las solicitudes que lo agotaron fueran suyas.
reply-possibly-yours = Ese límite lo comparten todos en la misma red, así que esas solicitudes pueden no haber sido suyas.
reply-unseen = Recibió un { $status }, pero nuestros registros muestran muy poco del período anterior para saber si alcanzó nuestro límite de { $limit }.
reply-unlisted = La rechazó un límite llamado “{ $limit }”, que no está entre nuestros límites publicados.
reply-upstream = Su { $status } provino de un servicio detrás de nuestro gateway, y no de uno de nuestros límites publicados.
reply-limiter_outage = Recibió un { $status } en un momento en el que casi todos fueron rechazados. Eso ocurrió de nuestro lado, y no por sus propios límites.
reply-original-failed = Esa llamada terminó con un { $status }, pero aun así pudo haberse ejecutado.
