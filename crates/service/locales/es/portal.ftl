portal-api = API { $api }
portal-section-usage = Uso
portal-section-hits = Rechazos
portal-section-networks = Redes en común
portal-section-limits = Límites
view-as-banner = Está viendo esto como lo ve { $tenant }. La visita queda en el registro de auditoría.
view-as-leave = Salir

portal-refusal-title = { $status ->
        [400] Ese enlace tiene un error
        [401] Su enlace venció
        [403] Esta página solo se abre con el enlace del cliente
        [404] Aquí no hay nada suyo
        [413] El texto es demasiado largo
       *[other] Esta página no está disponible
    }
portal-refusal-advice = { $status ->
        [400] Revise la dirección o empiece de nuevo.
        [401] Vuelva a abrir esta página desde su panel o pida un enlace nuevo a soporte.
        [403] El personal la abre desde la página del cliente, en Acceso al portal.
        [404] Puede ser de una cuenta distinta de la última que abrió.
        [413] Pegue solo el ID de la solicitud o el cuerpo del error.
       *[other] Vuelva a intentarlo en un momento.
    }
portal-refusal-home = Ver su uso

own-summary-idle = Ninguna solicitud suya contó para sus propios límites { $when }.
own-summary-room = Su ventana de mayor uso { $when } gastó { $peak } de { $max } solicitudes en “{ $limit }”, lo que dejó un margen de { $headroom }.
own-summary-full = Su ventana de mayor uso { $when } agotó las { $max } solicitudes que puede hacer en “{ $limit }”.
own-summary-past = Usted superó “{ $limit }” { $when }, con { $peak } solicitudes en una ventana que permite { $max }.
own-summary-refused = Sus propios límites rechazaron { $hits ->
        [one] una solicitud
       *[other] { $hits } solicitudes
    }.
own-summary-by-address = Aparte de su uso, el límite por dirección IP rechazó { $hits ->
        [one] una solicitud
       *[other] { $hits } solicitudes
    }.
own-summary-idempotency = { $hits ->
        [one] Una solicitud recibió
       *[other] { $hits } solicitudes recibieron
    } un error de idempotencia.
own-summary-capped = Su ventana de mayor uso { $when } gastó { $peak } de { $max } solicitudes en “{ $limit }”, pero “{ $by }” solo deja pasar { $cap }.
own-summary-outage = { $hits ->
        [one] Una solicitud fue rechazada
       *[other] { $hits } solicitudes fueron rechazadas
    } junto con las de casi todos, y no por sus propios límites.
own-summary-upstream = Un servicio detrás de nuestro gateway rechazó { $hits ->
        [one] una solicitud
       *[other] { $hits } solicitudes
    }, al margen de los límites mostrados aquí.
own-summary-unknown = Para { $hits ->
        [one] una solicitud rechazada
       *[other] { $hits } solicitudes rechazadas
    }, no se conoce la causa.
own-one-key = Estas cifras son solo de la clave { $key }. Los límites de toda su cuenta quedan fuera.
own-address-limits = Límites por dirección IP
own-address-limits-note = Todos los que están en una misma dirección comparten estos límites, que son aparte de los suyos.
headroom-capped = de las { $cap } que pasan
own-see-hits = Ver causas y soluciones
own-see-networks = Ver redes en común
own-see-caps = Ver los topes
own-too-large = { $count ->
        [one] Una solicitud superó
       *[other] { $count } solicitudes superaron
    } un tope de tamaño (413).
own-partial-feed = En parte de este período solo tenemos algunas de las solicitudes, así que su uso real puede ser mayor.
own-limits = Sus límites
own-allowance = { $allowance } para { $per ->
        [key] cada clave de API
       *[tenant] su cuenta
    }
own-peaks = Ventana pico en el tiempo
capped-by = Limitado a { $cap } por “{ $limit }”

binding-title = Su verdadero límite
binding-shared = La mayoría de sus rechazos provino de “{ $limit }”, no de sus propios límites: todos los que están en una misma red comparten { $allowance }.
binding-polling = { $addresses ->
        [one] Su único servidor que consulta el estado queda limitado
       *[other] Sus { $addresses } servidores que consultan el estado quedan limitados
    } a { $cap } { $each }, no { $max }, porque “{ $by }” cuenta por dirección antes de que “{ $limit }” cuente su uso.
binding-addresses = Sus llamadas a “{ $limit }” provinieron de { $addresses ->
        [one] una sola dirección
       *[other] { $addresses } direcciones
    }, así que “{ $by }” las limita a { $cap } { $each }, no { $max }.
binding-other = “{ $by }” limita sus llamadas en “{ $limit }” a { $cap } { $each }, no { $max }.
binding-sustained = Puede sostener { $pace } solicitudes { $each }, no { $max }, porque “{ $by }” permite { $allowance }.
binding-journeys = Como máximo { $users } de sus usuarios pueden terminar por minuto. “{ $limit }” es el primero de sus límites en agotarse.

current-window = Ventana actual
current-unknown = Sin datos recientes
current-busiest = La más llena de este minuto
resets-in = Se reinicia en
previous = Período anterior: { $count }
previous-none = Sin datos anteriores
headroom-share = { $share } libre en el pico
blocked-for = bloqueo de { $length }
column-now = Ahora
column-headroom = Margen
column-previous-peak = Pico anterior

week-title = Por día de la semana y hora
week-note = picos en { $days } días
week-label = La ventana pico de { $limit } por día de la semana y hora. La más alta es de { $peak } de { $max } ({ $day }, { $hour }:00).
weekday = { $day ->
        [1] lun
        [2] mar
        [3] mié
        [4] jue
        [5] vie
        [6] sáb
       *[7] dom
    }

trend = Tendencia:
trend-unknown = Se necesitan siete días completos de tráfico para saberlo.
trend-steady = Su pico diario se mantiene estable.
trend-at-limit = En un día típico, su pico ya llega a { $max }.
trend-falling = Su pico diario baja alrededor de { $change } por semana.
trend-rising = Su pico diario sube alrededor de { $change } por semana y está a más de seis meses del límite.
trend-reaching = Su pico diario sube alrededor de { $change } por semana. A este ritmo, llegará a { $max } hacia el { $date }.

own-hits-answer = { $hits ->
        [0] No sabemos de ninguna solicitud suya rechazada
        [one] Una de sus solicitudes fue rechazada
       *[other] { $hits } de sus solicitudes fueron rechazadas
    } por límite de solicitudes { $when }.
own-duplicates = Sus claves de idempotencia evitaron { $count ->
        [one] un duplicado
       *[other] { $count } duplicados
    }.
own-hits-caveat = Un límite por IP rechaza la solicitud antes de leer su clave. Ese rechazo solo aparece aquí si podemos saber que la solicitud era suya.
own-hits-over-time = Rechazos en el tiempo
own-verdict-unknown = No se conoce la causa.
own-cause-unknown = Causa desconocida
own-cause-unknown-why = Nuestros registros no muestran qué llevó al rechazo, así que no podemos decir que usted haya hecho algo mal.
own-cause-unknown-remedy = Espere y vuelva a intentarlo. Si sigue ocurriendo, envíe a soporte el ID o la hora de una solicitud rechazada.
own-cause-upstream = La rechazó un servicio nuestro
own-cause-upstream-why = El rechazo provino de un servicio detrás de nuestro gateway, no de uno de los límites mostrados aquí.
own-cause-upstream-remedy = Vuelva a intentarlo tras una pausa que crezca con cada intento.
own-cause-outage = Casi todos fueron rechazados
own-cause-outage-why = Eso ocurrió de nuestro lado, y no por sus propios límites.
own-cause-outage-remedy = Vuelva a intentarlo tras una pausa que crezca con cada intento.
fixes-title = Causas y soluciones
fix-title = { $cause } · { $hits }
column-from = Origen
fact-free-again = Libre a las
own-server = su servidor
address-masked = últimos dígitos ocultos

look-up-title = Buscar una solicitud
look-up-label = ID de solicitud
look-up-placeholder = Pegue el ID o el cuerpo del error
look-up-submit = Buscar
look-up-several = { $hits } de sus solicitudes rechazadas tienen ese ID.
look-up-many = Más de { $hits } de sus solicitudes rechazadas tienen ese ID. Estas son las más recientes.
look-up-miss = Ninguna de sus solicitudes rechazadas tiene ese ID.
miss-title = Por qué puede no estar aquí
miss-before-auth = Quizá la rechazó un límite por IP
miss-before-auth-why = Ese límite va antes de la autenticación, así que la solicitud puede no estar asociada a ninguna cuenta. Un rechazo así no demuestra nada sobre su clave: nunca se leyó, y puede ser válida o no. Envíe el ID a soporte, que puede ver la dirección.
miss-allowed = Quizá no fue rechazada
miss-allowed-why = Solo se pueden buscar los rechazos por límite y los errores de idempotencia.
miss-late = Quizá es demasiado reciente
miss-late-why = Los registros pueden tardar unos minutos en llegar. La línea de arriba indica qué tan recientes son.

networks-no-limit = Esta API no tiene ningún límite por dirección IP.
networks-answer = { $hits ->
        [0] Que sepamos, ningún rechazo suyo { $when } provino de un límite por dirección IP.
        [one] Un límite por dirección IP rechazó una de sus solicitudes { $when }.
       *[other] Los límites por dirección IP rechazaron { $hits } de sus solicitudes { $when }.
    }
networks-answer-shared = { $hits ->
        [one] Se rechazó una solicitud
       *[other] Se rechazaron { $hits } solicitudes
    } en { $networks ->
        [one] una dirección que puede
       *[other] { $networks } direcciones que pueden
    } ser de sus usuarios.
networks-answer-servers = { $hits ->
        [one] Se rechazó una solicitud
       *[other] Se rechazaron { $hits } solicitudes
    } en las direcciones de sus propios servidores.
networks-answer-limit = A cada dirección se le permiten { $allowance }, sin importar quién las haga. Estos rechazos no gastan nada de los límites de su cuenta.
networks-users = Direcciones que pueden ser de sus usuarios
networks-users-note = Cada fila es una dirección. Los últimos dígitos se ocultan porque nada muestra que sea de un servidor suyo.
networks-servers = Sus servidores
networks-servers-note = El límite por dirección también se les aplica.
networks-cut = Estas son las { $shown } direcciones con más rechazos, de { $all }. La exportación las incluye todas.
column-your-users = Sus usuarios
column-share = Solicitudes en los minutos con rechazos
column-latest = Último
share-title = Su parte de la dirección
share-note = Solicitudes desde esta dirección en ese minuto.
share-own = Usted: { $count }
share-others = Otros: { $count }

own-policy-fixed = Estos límites no se pueden aumentar para una cuenta. Son iguales para todos los clientes. Avísenos con antelación si espera más tráfico.
own-policy-adjustable = Estos límites son valores predeterminados y se pueden aumentar para una cuenta. Consulte a soporte si necesita más.
