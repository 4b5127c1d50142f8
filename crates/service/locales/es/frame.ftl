skip = Saltar al contenido
apis = API
sections = Secciones
section-overview = Resumen
section-episodes = Episodios
section-hits = Rechazos
section-tenants = Clientes
section-addresses = Direcciones
section-policy = Límites

sign-in = Ingresar
sign-out = Salir

refusal-title = { $status ->
        [400] Ese enlace tiene un error
        [403] Su rol no tiene acceso a esta página
        [404] Aquí no hay nada
        [413] El texto es demasiado largo
        [503] La base de datos no está disponible
       *[other] Algo salió mal
    }
refusal-advice = { $status ->
        [400] Corríjalo o empiece de nuevo.
        [403] Pida el rol a un admin o ingrese con una cuenta que lo tenga.
        [404] Revise la dirección o busque lo que necesita.
        [413] Pegue solo la solicitud y su respuesta.
        [503] Headroom se reconecta solo. Vuelva a intentarlo en un momento.
       *[other] La causa está en el registro del servidor.
    }
refusal-home = Volver a empezar

live = En vivo
paused = En pausa
offline = Sin conexión
times-in = Hora de { $zone }
freshness = Último evento hace { $ago }
freshness-now = Último evento ahora mismo
freshness-none = Aún no hay eventos
freshness-future = Último evento con fecha { $time }, en el futuro
freshness-behind = { $minutes } minutos de datos pendientes de análisis
freshness-failing = No se pudieron analizar { $minutes } minutos de datos; el motivo está en el registro del servidor
freshness-lost = Eventos almacenados que están dañados y no se cuentan: { $events }; “headroom doctor” indica cuáles
partial-feed = Parte de este período solo tiene rechazos o una muestra. En ese tramo, el uso real puede ser mayor y muchos veredictos quedan ambiguos.

period = Período
period-custom = Otro
period-from = Desde
period-to = Hasta
period-zone = Zona horaria
apply = Aplicar
when-hours = { $hours ->
        [one] en la última hora
       *[other] en las últimas { $hours } horas
    }
when-days = en los últimos { $days } días
when-period = en este período

filter = Filtrar
filter-any = Todo
filter-clear = Limpiar
filter-remove = Quitar esta condición
filter-tenant = Cliente
filter-ip = Dirección o rango
filter-id = ID de solicitud
filter-limit = Límite
filter-kind = Tipo
filter-cause = Causa
filter-basis = Base
filter-q = Nombre contiene
export = Exportar CSV
pages = Páginas
page-newest = Recientes
page-older = Anteriores

column-address = Dirección
column-allows = Permite
column-asn = Red
column-basis = Base
column-blocked = Tiempo bloqueado
column-cap = Concepto
column-cause = Causa
column-counts = Qué cuenta
column-flow = Flujo
column-gap = Intervalo
column-hits = Rechazos
column-idempotency = Errores de idempotencia
column-interrupted = Recorridos interrumpidos
column-ip-hits = Rechazos IP
column-journey = Recorrido
column-key = Clave de API
column-keys = Claves
column-limit = Límite
column-lost = Perdidos
column-minute = Minuto
column-most = Máximo
column-outcome = Resultado
column-own-429s = 429 propios
column-pattern = Patrón
column-peak = Ventana pico
column-per-address = Por dirección
column-per-tenant = Por cliente
column-recovered = Retomados
column-refused = Rechazos
column-refused-by = Rechazada por
column-remedy = Solución
column-reply = Respuesta
column-request = Solicitud
column-requests = Solicitudes
column-routes = Rutas
column-status = Estado
column-step = Paso
column-tenant = Cliente
column-tenants = Clientes
column-tightest = Menor margen
column-time = Hora
column-users = Usuarios

affected = afectado
charged = de
claimed = declarado
not-logged = sin registrar
and-more = y { $count } más
ongoing = En curso
lasting = durante { $length }
peak-of = { $limit }: { $peak } de { $max }
of-max = de { $max }
at-time = a las { $time }
hits-count = { $hits ->
        [one] 1 rechazo
       *[other] { $hits } rechazos
    }
all-hits = Todos los rechazos
all-episodes = Todos los episodios
all-tenants = Todos los clientes
all-addresses = Todas las direcciones
latest-episodes = Últimos episodios
latest-hits = Últimos rechazos
no-hits = Ningún rechazo coincide.
no-episodes = Ningún episodio coincide.
no-tenants = Ningún cliente que coincida tiene uso ni rechazos en este período.
no-addresses = El registro no tiene ninguna dirección que coincida en este período.
no-requests = No hay solicitudes que mostrar.

chart-hits = Rechazos en el tiempo, por límite
chart-peaks = La ventana pico de { $limit } en el tiempo, frente al límite
chart-running = El conteo acumulado de { $limit } en esta ventana, frente al límite
chart-limit = Límite: { $max }
chart-peak = Pico: { $peak } de { $max } ({ $share })
chart-peak-at-least = Pico: al menos { $peak } de { $max } ({ $share })
chart-refused = Rechazos: { $refused }
chart-no-hits = Sin rechazos
chart-no-traffic = Sin tráfico
chart-this-request = Esta solicitud: { $count }
legend-peak = Ventana pico
legend-excess = Sobre el límite
legend-no-data = Sin datos
legend-partial = Solo rechazos, o una muestra

reply-title = Respuesta
reply-title-to = Respuesta para { $tenant }
reply-language = Idioma de la respuesta
copy = Copiar respuesta
copied = Copiado
copy-selected = Seleccionado: use Ctrl+C
language = Idioma
