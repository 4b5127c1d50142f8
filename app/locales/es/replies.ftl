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
reply-limit = El 429 provino de nuestro límite de { $limit }.
reply-before-auth = Ese límite se comprueba antes de leer la clave de API, por lo que es independiente de los límites de su cuenta.
reply-auth_lockout = Demasiadas llamadas desde esa dirección habían fallado la autenticación, y eso bloquea también sus llamadas válidas.
reply-bad_key = La mayoría de las llamadas desde esa dirección fallaban la autenticación con un 401, y aun así cada una contó.
reply-polling = La mayoría de las solicitudes que agotaron el límite eran consultas de estado.
reply-shared_ip = Varios usuarios finales estaban en una misma dirección a la vez, algo habitual en las redes móviles, y entre todos agotaron el límite.
reply-shared_key = Varios sistemas usaban la misma clave de API a la vez, y entre todos agotaron su límite.
reply-volume = Se enviaron más solicitudes de las que permite el límite.
reply-neighbours = La mayor parte del tráfico que agotó el límite provino de terceros en la misma dirección.
reply-reset = El límite se restableció a las { $time }.
reply-proxy = Las solicitudes de sus usuarios llegaron desde una única dirección de proxy, así que todos compartieron el límite de una sola dirección.
reply-harm = Interrumpió a { $interrupted } de sus usuarios{ $lost ->
        [0] .
        [1] , y uno de ellos no había terminado cuando lo revisamos.
       *[other] , y { $lost } de ellos no habían terminado cuando lo revisamos.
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
reply-unexplained = Recibió un 429, pero nuestros registros no la muestran cerca de ninguno de los límites publicados.
reply-idempotency_conflict = Recibió un { $status } porque su Idempotency-Key ya se había usado en una solicitud distinta.
reply-idempotency_in_progress = Recibió un { $status } porque la primera llamada con esa Idempotency-Key seguía en curso.
reply-idempotency_unsupported = Recibió un { $status } porque las subidas multipart no admiten Idempotency-Key.
reply-original = La clave se usó por primera vez en la solicitud { $id }, el { $time }.
reply-original-unnamed = La clave se usó por primera vez el { $time }.
reply-differs = Las dos solicitudes difieren en: { $parts }.
reply-constant-key = La misma clave se está enviando con muchas solicitudes distintas.
