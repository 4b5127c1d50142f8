subject = { $per ->
        [ip] la dirección
        [key] la clave
       *[tenant] el cliente
    } { $name }
subject-unnamed = { $per ->
        [ip] una dirección no identificada
        [key] una clave no identificada
       *[tenant] un cliente no identificado
    } en el registro

kind-rate_limited = Límite excedido
kind-idempotency_conflict = Conflicto de clave
kind-idempotency_in_progress = Clave en uso
kind-idempotency_unsupported = Clave no admitida
undecided = Sin límite identificado

basis-reported = Informado
basis-counted = Contado
basis-deduced = Deducido
basis-ambiguous = Ambiguo
basis-unexplained = Sin explicar

verdict-limit = El límite “{ $limit }” rechazó esta solicitud: { $who } había agotado su cupo de { $allowance }.
verdict-lockout = El límite “{ $limit }” rechazó esta solicitud: { $who } había llegado a { $allowance }, lo que bloquea también sus llamadas válidas.
verdict-unknown-limit = La API dice que un límite llamado “{ $limit }” rechazó esta solicitud, pero ese límite no existe en la política.
verdict-ambiguous = Un límite rechazó esta solicitud, pero el registro no permite saber si fue { $limits }.
verdict-unexplained = Esta solicitud fue rechazada, pero ningún límite de la política estaba agotado.
verdict-conflict = Esta solicitud reutilizó una clave de idempotencia con diferente { $parts }.
verdict-conflict-unseen = Esta solicitud reutilizó una clave de idempotencia que la API había guardado para otra solicitud.
verdict-in-progress = Esta solicitud repitió una clave de idempotencia mientras la primera llamada seguía en curso.
verdict-unsupported = Esta solicitud envió una clave de idempotencia en una subida multipart, algo que la API no admite.

grounds-reported = El evento del propio limitador indica el límite.
grounds-error-code = Así lo indica el código de error de la API.
grounds-counted = Al reproducir el registro, este es el primer límite, en orden, con el contador lleno.
grounds-multipart = El registro no tiene código de error, pero muestra el estado, la clave y un cuerpo multipart.
grounds-earlier-use = El registro no tiene código de error, pero muestra un uso anterior de la clave.
grounds-only-limit = Ningún contador lo demuestra, pero esta ruta no tiene otro límite.
grounds-others-had-room = Ningún contador lo demuestra, pero el registro indica que los demás límites tenían margen.
grounds-ambiguous = Todos son compatibles con lo que muestra el registro.
grounds-no-route = La solicitud no coincide con ninguna ruta de la política.
grounds-unexplained = Puede que falte una fuente, que haya otro limitador delante o que la política esté desactualizada.

settle-title = Qué lo aclararía
settle-field = Registre el campo “{ $field }”. Sin él, no se puede reproducir ese contador.
settle-route = Si la API limita esta ruta, agréguela a la política.
settle-allowed = Envíe también las solicitudes permitidas. Esta fuente solo muestra rechazos, y son las solicitudes que pasaron por un contador las que demuestran que estaba lleno.
settle-times = Registre las horas con milisegundos. Otras solicitudes tienen la misma marca de tiempo que esta, así que se desconoce su orden.
settle-feeds = Compruebe que todos los servidores y nodos de borde envíen sus eventos.
settle-policy = Compare la política con los límites desplegados.
settle-limit-field = Haga que el limitador registre el nombre del límite en el campo “limit”, lo que resuelve todos los veredictos.

cause-auth_lockout = Bloqueo de autenticación
cause-bad_key = Clave de API inválida
cause-polling = Consultas de estado
cause-shared_ip = IP compartida
cause-shared_key = Clave compartida
cause-volume = Simple demanda
cause-unseen = La fuente no da la causa
cause-neighbours = Terceros en la misma dirección
cause-address = El límite de una dirección IP
cause-address-failures = Fallos de autenticación en la dirección
factor = Además
factor-early_retries = Reintentos prematuros
factor-futile_retries = Reintentos inútiles
factor-speculative_init = Inicios sin uso
factor-boundary_burst = Ráfaga entre ventanas
factor-proxy_address = Dirección de proxy

evidence-auth_lockout = { $failures } autenticaciones fallidas bloquearon la dirección, y { $refused ->
        [one] se rechazó una llamada
       *[other] se rechazaron { $refused } llamadas
    } más en esa ventana.
evidence-bad_key = { $failures } de las { $admitted } solicitudes que pasaron fallaron la autenticación.
evidence-polling = { $reads } de { $requests } solicitudes eran consultas de estado, frente a un límite de { $allowance }.
evidence-shared_ip = { $users } usuarios finales en una misma dirección hicieron { $requests } solicitudes, frente a un límite de { $allowance }.
evidence-shared_key = { $callers } sistemas hicieron { $requests } solicitudes con la misma clave, frente a un límite de { $allowance }; el más activo hizo { $busiest }.
evidence-volume = Llegaron { $requests } solicitudes, frente a un límite de { $allowance }.
evidence-unseen = La fuente no muestra las solicitudes que agotaron la ventana.
evidence-early_retries = { $repeats } solicitudes rechazadas se reenviaron antes de que se restableciera el límite.
evidence-futile_retries = { $repeats } solicitudes repitieron un 4xx que siempre va a fallar.
evidence-speculative_init = { $unused } de { $starts } recorridos no pasaron del inicio.
evidence-boundary_burst = Pasaron { $admitted } solicitudes en el cambio de ventana, en lo que dura una sola, con un límite de { $max }.
evidence-proxy_address = La dirección contada es privada o de un proxy conocido, así que todos los que están detrás comparten un solo contador.
evidence-other-window = Visto en otra ventana de este episodio.

gist-auth_lockout = Detenga el proceso con la clave incorrecta.
gist-bad_key = Corrija la clave.
gist-polling = Espacie las consultas.
gist-shared_ip = Avise a los usuarios de que su red está congestionada.
gist-shared_key = Asigne a cada proceso su propia clave.
gist-volume = Espacie o encole las llamadas.

pattern-constant_key = Siempre la misma clave
pattern-reused_across_routes = Misma clave en varias rutas
pattern-body_changed = Otro cuerpo al reintentar
pattern-retried_too_soon = Reintento con la llamada en curso
pattern-multipart_upload = Clave en subida multipart
pattern-unknown = Primer uso no registrado
evidence-constant_key = La misma clave se envía con muchas solicitudes distintas, así que todas entran en conflicto después de la primera.
evidence-reused_across_routes = Una misma clave se envió a más de un método o ruta.
evidence-body_changed = El reintento tenía un cuerpo distinto del de la primera llamada, por ejemplo, con una nueva marca de tiempo.
evidence-retried_too_soon = El cliente dejó de esperar antes de que terminara la primera llamada.
evidence-multipart_upload = El encabezado se agrega a todas las llamadas, incluidas las subidas.
evidence-unknown = El registro no contiene la llamada con la que chocó esta.
differs-in = diferencia de { $parts }

step-first_use = Primer uso
step-failed = Falló, y la clave quedó libre
step-reused = Reutilización legítima
step-replayed = Respuesta repetida: duplicado evitado
step-in_progress = En curso
step-conflict = Conflicto
step-unsupported = No admitida
step-turned_away = Rechazada antes de leer la clave

outcome-recovered = Retomado: terminó en menos de una hora
outcome-lost = Perdido: no consta que terminara
outcome-unknown = Desconocido: la fuente no muestra qué recorridos terminan

episode-summary = El límite “{ $limit }” rechazó { $hits ->
        [one] una solicitud que envió { $who }
       *[other] { $hits } solicitudes que envió { $who } a lo largo de { $length }
    }.

diagnosis = { $hits ->
        [one] El único 429 de este cliente
       *[other] El { $share } de los 429 de este cliente ({ $hits } en total)
    } provino de { $source }; { $own }.
diagnosis-clear = Este cliente no recibió ningún 429; { $own }.
diagnosis-possible = Ningún 429 está asociado a este cliente, pero una dirección que usó fue rechazada antes de la autenticación, así que pudo verse afectado; { $own }.
diagnosis-idle = El registro no muestra ninguna solicitud de este cliente en este período.
diagnosis-own-peak = el pico de sus propios límites fue del { $share } ({ $limit })
diagnosis-own-unused = no usó ninguno de sus propios límites
diagnosis-idempotency = Tuvo { $hits ->
        [one] un error
       *[other] { $hits } errores
    } de idempotencia.
source-shared_ip = { $subjects ->
        [one] una dirección compartida
       *[other] { $subjects } direcciones compartidas
    } con otros usuarios
source-auth_lockout = { $subjects ->
        [one] una dirección bloqueada
       *[other] { $subjects } direcciones bloqueadas
    } por autenticaciones fallidas
source-bad_key = { $subjects ->
        [one] una dirección agotada
       *[other] { $subjects } direcciones agotadas
    } por llamadas con una clave inválida
source-polling-ip = consultas de estado que alcanzaron el límite por IP en { $subjects ->
        [one] una dirección
       *[other] { $subjects } direcciones
    }
source-volume-ip = la simple demanda, que alcanzó el límite por IP en { $subjects ->
        [one] una dirección
       *[other] { $subjects } direcciones
    }
source-neighbours = { $subjects ->
        [one] una dirección
       *[other] { $subjects } direcciones
    } cuyo límite agotaron terceros
source-polling = consultas de estado por encima de “{ $limit }”
source-shared_key = varios sistemas que comparten { $subjects ->
        [one] una clave
       *[other] { $subjects } claves
    } en “{ $limit }”
source-volume = la simple demanda, que superó “{ $limit }”
source-limit = “{ $limit }”
source-undecided = uno de sus propios límites, aunque el registro no permite saber cuál
