# The Sources pages.

section-sources = Fuentes
column-source = Fuente
column-events = Eventos
column-last-post = Último envío
column-lag = Retraso
column-unmatched = Sin ruta
column-rejected = Rechazadas
column-missing = Falta
column-open-verdicts = Veredictos abiertos
column-reason = Motivo
column-lines = Líneas
ago = hace { $length }
events-count = { $events ->
        [one] Un evento
       *[other] { $events } eventos
    }
coverage-complete = todas las solicitudes
coverage-sampled = una muestra
coverage-refusals_only = solo rechazos
identity-claimed = identidad declarada
identity-authenticated = identidad autenticada
sources-answer = { $sources ->
        [one] Una fuente informó
       *[other] { $sources } fuentes informaron
    } { $events ->
        [one] un evento
       *[other] { $events } eventos
    } { $when }.
sources-rejected = { $lines ->
        [one] Se rechazó una línea
       *[other] Se rechazaron { $lines } líneas
    } en los últimos siete días.
source-answer = Informó { $events ->
        [one] un evento
       *[other] { $events } eventos
    } { $when }.
source-cost = Falta “{ $field }” en { $verdicts ->
        [one] un rechazo
       *[other] { $verdicts } rechazos
    } sin veredicto.
events-over-time = Eventos a lo largo del tiempo
source-lacks = Qué les falta a sus eventos
source-lacks-note = Un veredicto abierto es un 429 al que no se pudo asignar un límite, ni con los datos de otras fuentes.
no-lacks = No falta nada que el análisis pueda usar.
source-rejections = Líneas rechazadas
source-rejections-note = Los últimos siete días. Se oculta toda palabra que pueda ser un secreto.
no-rejections = No se rechazó ninguna línea.
source-file = Archivo de la fuente
source-edit = Editar
source-apply = Agregar o cambiar una fuente
source-apply-note = Se reemplaza la fuente del mismo nombre, para los eventos que lleguen desde ahora.
key-table = Tabla de claves
key-table-note = CSV de “key,tenant”, para registros que solo muestran la clave. Solo se guardan las huellas. Claves ahora: { $keys }.
key-table-load = Reemplazar la tabla
source-sender = Configurar el emisor
sender-curl = Envíe un archivo, simple o comprimido. Un Cloudflare Worker puede usar el reporter.
sender-logpush = Cree un trabajo de Logpush, con el nombre de host de la API en API_HOST. Cloudflare debe llegar a esta dirección por https.
sender-wrangler = Añada esta línea al principio del wrangler.toml del Worker y despliéguelo.
sender-logpush-worker = Cree un trabajo de Logpush, con el nombre del Worker en WORKER_NAME. Cloudflare debe llegar a esta dirección por https.
sender-fluent-bit = O haga que lo siga Fluent Bit. Use solo uno de los dos.
sender-otlp = Inicie el servicio con estas variables.
sender-kong = Active el complemento HTTP Log de Kong.
sender-vector = Haga que Vector siga el registro. Indique su ruta real.
trial-title = Probar unas líneas
trial-note = Vea los eventos en que se convierten. No se guarda nada.
trial-source = Leer como
trial-lines = Líneas del registro
trial-submit = Leer
trial-answer = { $events ->
        [one] Un evento
       *[other] { $events } eventos
    } y { $rejected ->
        [one] una línea rechazada
       *[other] { $rejected } líneas rechazadas
    }.
trial-cut = Se muestran los primeros { $shown }.
trial-likely = Esto parece “{ $format }”.
trial-rejected = { $count ->
        [one] Línea
       *[other] Líneas
    } { $lines }: { $reason }
trial-ignored = Ignorado ({ $count }): { $why }
lack-route = Ruta
lack-milliseconds = Milisegundos
lack-ip = Dirección IP
lack-tenant = Cliente
lack-key = Clave de API
lack-id = Id de solicitud
lack-journey = Recorrido
lack-error = Código de error
lack-idempotency_key = Clave de idempotencia
lack-body_hash = Hash del cuerpo
cost-route = Ninguna ruta de la política coincide, así que ningún límite los cuenta. Es lo correcto para los health checks.
cost-milliseconds = Dentro de un segundo, se desconoce el orden de las solicitudes.
cost-ip = No se pueden contar los límites por dirección.
cost-tenant = No entran en el uso de ningún cliente, y no se pueden contar los límites por cliente.
cost-key = No se pueden contar los límites por clave.
cost-id = El id de un ticket no encuentra nada, y una solicitud que otra fuente también informa cuenta dos veces.
cost-journey = Los rechazos por IP pueden quedar sin cliente, y no se cuentan los recorridos perdidos.
cost-error = Un conflicto solo cuenta como error de idempotencia si se encuentra su primer uso.
cost-idempotency_key = No se puede encontrar con qué chocó un conflicto.
cost-body_hash = No se puede mostrar si los cuerpos eran distintos.
action-source_applied = Fuente aplicada
action-keys_loaded = Tabla de claves cargada
objection-source_needs_api = Una fuente que no es un preset necesita una API.
lag-ahead = { $length } de adelanto
source-future-events = { $events ->
        [one] Un evento de “{ $source }” tiene
       *[other] { $events } eventos de “{ $source }” tienen
    } fecha futura, hasta { $until }. Revise el reloj del emisor y la zona horaria de la fuente.
source-several-hosts = “{ $source }” informa de varios hosts, entre ellos { $hosts }, y sus solicitudes se cuentan juntas. Si no comparten sus límites, indique los de la API en “hosts”, en el archivo de la fuente.
source-lost-events = El emisor de “{ $source }” informa que perdió { $events ->
        [one] un evento
       *[other] { $events } eventos
    }, por última vez antes del { $time }. Los recuentos de ese período pueden ser bajos.
source-sampled-spans = Los spans de esta fuente se toman como una muestra, porque las trazas suelen serlo. Si cada solicitud tiene un span, añada coverage = "complete" al archivo de la fuente.
source-unread-fields = Campos que no se pudieron leer
source-unread-fields-note = Los últimos siete días. Estas solicitudes cuentan, sin ese campo.
trial-unread-field = { $count ->
        [one] La línea { $lines } cuenta
       *[other] Las líneas { $lines } cuentan
    } sin un campo: { $reason }
fact-client-address = Dirección del cliente, detrás del proxy
