start-title = Envíe su primer evento
start-no-api = Aún no hay ninguna API registrada. Estos comandos toman un minuto.
start-no-events = La API { $api } está registrada, pero aún no llega ningún evento. Esta página cambiará cuando llegue el primero.
start-register = Registre una API. “verify” y “messaging” vienen predefinidas; para su propia API, indique un archivo de política.
start-token = Cree un token que pueda enviar eventos, pero no leer nada.
start-post = Envíe un evento. Mande todas las solicitudes, no solo los 429: las permitidas demuestran qué contador estaba lleno.
start-import = O cargue un registro que ya tenga.

home-title = ¿Por qué se rechazó?
home-how = Pegue lo que traiga el ticket: un ID de solicitud, un cuerpo de error, la salida de curl, un cliente, una clave o una dirección.
home-placeholder = acme a las 14:30 America/Mexico_City
home-submit = Explicar
home-no-events = Esperando su primer evento.
search-label = Búsqueda
search-placeholder = Pegue un ID, cuerpo de error, cliente, clave o dirección
search-submit = Buscar
search-title = Búsqueda
search-in = En { $api }
search-no-hit = Ninguna solicitud rechazada tiene el ID { $id }.
search-no-hit-why = Puede que se haya permitido o que su evento aún no haya llegado.
search-body-without-id = Este es el cuerpo de un 429 sin ID de solicitud. Pregunte al cliente qué clave de API usó y cuándo.
search-conflict-without-key = Este es un error de idempotencia sin ID de solicitud. Pida al cliente la Idempotency-Key, o la clave de API y la hora.
search-nothing = No hay coincidencias.
search-near = { $episodes ->
        [0] No hay ningún episodio
        [one] Hay un episodio
       *[other] Hay { $episodes } episodios
    } hasta media hora antes o después del { $time } ({ $zone }).
search-matches = { $matches ->
        [one] Se reconoció un dato del ticket.
       *[other] Se reconocieron { $matches } datos del ticket.
    }
match-hit = Solicitud rechazada
search-narrow = Buscar por nombre y hora
search-narrow-note = Para un ticket sin ID de solicitud.
search-what = ID de clave de API, cliente o dirección
search-what-conflict = Idempotency-Key, ID de clave de API o cliente
search-when = Hora aprox.
search-find = Buscar episodios
searched = Qué se buscó
searched-typed = “{ $typed }”, como ID de solicitud rechazada, cliente, clave, dirección con mucho tráfico, recorrido y clave de idempotencia. Los recorridos y las claves de idempotencia sin rechazos se buscan en el último día de datos.
searched-words = Cada una de las { $words } palabras del ticket, como ID de solicitud rechazada, cliente, clave, dirección con mucho tráfico, y recorrido o clave de idempotencia de un rechazo.
searched-since = { $hits ->
        [one] 1 rechazo
       *[other] { $hits } rechazos
    } desde el { $time }

overview-no-data = No llegó ningún evento { $when }.
overview-clear = { $events ->
        [one] La única solicitud { $when } no fue rechazada.
       *[other] Ninguna de las { $events } solicitudes { $when } fue rechazada.
    }
overview-hits = { $hits ->
        [one] Se rechazó
       *[other] Se rechazaron
    } { $hits } de { $events } solicitudes ({ $share }) { $when }.
overview-main-limit = “{ $limit }” fue el que más rechazó: el { $share } de ellas.
overview-undecided = En el { $share } de ellas, el registro no permite saber el límite.
overview-outage = El { $share } de ellas ocurrió cuando casi todos eran rechazados: el limitador estaba caído, o un límite común a todos estaba agotado.
overview-upstream = El servicio detrás del gateway rechazó el { $share } de ellas.
split-ip = Por IP
split-tenant = Por cliente
split-key = Por clave
split-idempotency = Idempotencia
split-undecided = Otros 429
share-of-hits = { $share } de los rechazos
not-in-policy = no está en la política de la API
hits-over-time = Rechazos en el tiempo
drag-to-zoom = Arrastre sobre el gráfico para ampliar.
tenants-by-pressure = Clientes por presión
tenants-by-pressure-note = La ventana pico del límite con menos margen de cada uno.
busiest-addresses = Direcciones más activas
busiest-addresses-note = Primero las más rechazadas, frente al límite por IP.

hits-all = { $count ->
        [0] Ningún rechazo coincide
        [one] Un rechazo coincide
       *[other] { $count } rechazos coinciden
    } { $when }.
hits-newest = Estos son los { $count } rechazos más recientes { $when }.
hits-older = Estos son { $count } rechazos más antiguos { $when }.
episodes-all = { $count ->
        [0] No hubo ningún episodio
        [one] Hubo un episodio
       *[other] Hubo { $count } episodios
    } { $when }. Un episodio es una racha de 429 en un mismo límite, para una misma dirección, clave o cliente.
episodes-newest = Estos son los { $count } episodios más recientes { $when }. Un episodio es una racha de 429 en un mismo límite, para una misma dirección, clave o cliente.
episodes-older = Estos son { $count } episodios más antiguos { $when }.
tenants-answer = { $near } de { $tenants ->
        [one] 1 cliente
       *[other] { $tenants } clientes
    } { $near ->
        [one] superó
       *[other] superaron
    } el 80% de un límite { $when }.
addresses-answer = { $refused ->
        [0] Ninguna dirección fue rechazada
        [one] Una dirección fue rechazada
       *[other] { $refused } direcciones fueron rechazadas
    } por un límite de IP { $when }.
ranking-cut = Estos son los primeros { $shown } resultados. Filtre o exporte la lista para ver más.

see-them = Ver rechazos
tenant-usage = Uso de sus propios límites
tenant-apart = Aparte del uso
tenant-ip-hits = Rechazos por IP: { $hits }
tenant-ip-hits-note = Rechazos de una dirección que afectaron a este cliente. No gastaron nada de su cupo.
tenant-no-ip-hits = Ningún rechazo por IP está asociado a este cliente.
windows-near = Ventanas sobre el { $pct }%
usage-idle = Ninguna solicitud contó para { $limits }.
usage-no-limits = Esta API no tiene límites por cliente ni por clave.
usage-all-keys = Ver todas las claves
keys-cut = Estas son las { $shown } con los picos más altos, de { $keys } claves.
harm = Recorridos
idempotency-errors = Errores
duplicates-prevented = Duplicados evitados
too-large = Tamaño excedido (413)
no-idempotency-errors = Ningún error de idempotencia.

hit-kind = Solicitud rechazada · { $status }
gates = Los límites de esta ruta, en orden
gate-passed = Pasó
gate-refused = Rechazó
gate-undecided = Quizá rechazó
gate-unknown = No se sabe
gate-never_reached = No llegó aquí
gate-count = { $count } de { $max }
gate-unseen = Sin conteo en la fuente
gate-unnamed = Registro sin el campo “{ $field }”
window-title = “{ $limit }” de { $from } a { $to }
clock-ahead = El reloj del registro parece ir unos { $ms } ms adelantado respecto al del limitador; el gráfico lo tiene en cuenta.
clock-behind = El reloj del registro parece ir unos { $ms } ms atrasado respecto al del limitador; el gráfico lo tiene en cuenta.
advertised = Retry-After decía
real-reset = Espera real
advice-title = Causa y solución
advice-worst-window = Las cifras son las de la peor ventana.
whole-episode = Todo el episodio
key-uses = Usos de esta clave de idempotencia
spenders-title = Quién gastó la ventana
by-route = Por ruta
by-tenant = Por cliente
by-address = Por dirección
by-journey = Por recorrido
the-rest = el resto
this-request = Esta solicitud
requests-all = { $all ->
        [one] La única solicitud que se sabe que llegó
       *[other] Las { $all } solicitudes que se sabe que llegaron
    } a este límite
requests-some = { $shown } de las { $all } solicitudes
the-request = La solicitud
possibly-affected = Posible impacto
possible-episodes = Estos rechazos no mencionan a ningún cliente y provinieron de una dirección que este estaba usando.
fact-route = Ruta
fact-charged = En el cupo de
fact-affected-by-journey = Afectado, por su recorrido
fact-affected-by-claim = Afectado, según el registro
fact-claimed = Cliente declarado
fact-journey-outcome = Resultado
fact-idempotency-key = Clave de idempotencia
fact-original = Primer uso
fact-body-hash = Hash del cuerpo
fact-user-agent = User agent

episode-kind = Episodio
episode-hurt = A quién afectó
episode-charged = De quién era el cupo
see-proof = Ver la prueba
tied-to-none = Sin cliente asociado
write-reply = Redactar
reply-shown = A la vista

address-range = Rango de direcciones
address-unseen = Esta dirección no hizo ninguna solicitud { $when }.
address-answer = { $tenants ->
        [0] Ningún cliente conocido llamó
        [one] Un cliente llamó
       *[other] { $tenants } clientes llamaron
    } desde aquí { $when }, y { $refused ->
        [0] ningún límite por IP rechazó solicitudes
        [one] un límite por IP rechazó una solicitud
       *[other] un límite por IP rechazó { $refused } solicitudes
    }.
address-answer-users = { $users ->
        [one] Un usuario final a la vez
       *[other] Hasta { $users } usuarios finales por minuto
    }, { $tenants ->
        [0] sin cliente conocido
        [one] de un cliente
       *[other] de { $tenants } clientes
    }, { $users ->
        [one] llamó
       *[other] llamaron
    } desde aquí { $when }, y { $refused ->
        [0] ningún límite por IP rechazó solicitudes
        [one] un límite por IP rechazó una solicitud
       *[other] un límite por IP rechazó { $refused } solicitudes
    }.
address-minutes = Usuarios y clientes por minuto
address-minutes-note = Los últimos 60 minutos en que hizo alguna solicitud.

journey-finished = Este recorrido terminó sin interrupciones: { $requests } solicitudes en { $length }.
journey-unfinished = Ningún 429 interrumpió este recorrido, y el registro no muestra que haya terminado: { $requests ->
        [one] una solicitud
       *[other] { $requests } solicitudes
    } en { $length }.
key-answer = Esta clave se envió { $uses ->
        [one] una vez
       *[other] { $uses } veces
    }. Ejecuciones: { $ran }; respuestas repetidas: { $replayed }; rechazos: { $refused }.
key-answer-cut = Esta clave se envió más de { $uses } veces. Entre los envíos mostrados, ejecuciones: { $ran }; respuestas repetidas: { $replayed }; rechazos: { $refused }.
timeline-cut = Esta línea de tiempo es larga, así que muestra el inicio y el tramo cercano a la hora pedida.

policy-fixed = Esta API tiene { $limits } límites. Son iguales para todos los clientes y solo cambian con un despliegue.
policy-adjustable = Esta API tiene { $limits } límites. Sus valores son los predeterminados, y quien la opera puede cambiarlos.
policy-limits = Límites de solicitudes
policy-limits-note = En el orden en que se comprueban.
before-auth = Se comprueba antes de autenticar
after-auth = Se comprueba después de autenticar
counts-attempts = Toda solicitud que le llega, incluso las rechazadas
counts-allowed = Solo las solicitudes que pasan todos los límites
counts-auth_failures = Solo los 401; al agotarse, rechaza también las llamadas válidas
policy-flows = Flujos
policy-flows-note = El máximo de usuarios por minuto que admiten los límites.
policy-caps = Topes de tamaño y de lote
policy-assumptions = Qué supone la política
policy-keys = Las solicitudes { $methods } admiten una Idempotency-Key de hasta { $length } caracteres ASCII visibles, con alcance por { $per ->
        [key] clave de API
       *[tenant] cliente
    }.
policy-kept = Una respuesta 2xx se guarda durante { $length } y se devuelve si se repite la misma llamada. Cualquier otra respuesta libera la clave.
policy-conflict = Otro método, ruta o cuerpo recibe { $status } { $error }.
policy-in-progress = Una repetición con la primera llamada en curso recibe { $status } { $error }.
policy-unsupported = Una subida multipart con el encabezado recibe { $status } { $error }.

stands-for = En una avalancha, este representa { $hits } rechazos similares del mismo segundo.
