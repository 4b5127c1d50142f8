# Sections and states

section-launches = Lanzamientos
section-planner = Planificador
portal-section-launches = Lanzamientos
state-announced = Anunciado
state-fits = Cabe
state-deploy_needed = Requiere despliegue
state-deploy-by = Requiere despliegue antes del { $date }
state-deployed = Desplegado
state-not-deployed = No desplegado
state-still-fails = Marcado como desplegado, aún falla
does-not-fit = No cabe

# The answer

plan-needs-deploy = Requiere despliegue: fallaría el { $failed } de { $users }, la mayoría en el límite { $limit }, suponiendo { $assuming }.
plan-fits = Cabe: fallaría el { $failed } de { $users }, dentro del 1% tolerado, suponiendo { $assuming }.
plan-fits-wholly = Cabe: no se esperan fallos entre { $users }, suponiendo { $assuming }.
plan-turns = Cabe con { $more } direcciones compartidas, pero no con { $fewer }.
crowd-users = { $count ->
        [one] 1 usuario
       *[other] { $count } usuarios
    }
crowd-items = { $count ->
        [one] 1 elemento
       *[other] { $count } elementos
    }
pace-none = Ninguno
pace-or-more = { $pace } o más
verdict-failing = falla el { $failed }
planner-mistaken = Corrige un campo para planificar este lanzamiento.

# Assumptions. Each is a phrase, used within the answer and as an item of a list

assumed-steady = llegadas constantes de { $pace } durante { $length }
assumed-ramp = llegadas que suben desde cero durante { $length }, con una media de { $pace }
assumed-spike = un pico al que los usuarios llegan tras { $delay } min de media, dentro de { $length }
assumed-job = una tarea que envía { $pace } durante { $length }
assumed-mix = una mezcla de { $mix }
assumed-shared = el { $share } de los usuarios tras { $addresses ->
        [one] 1 dirección compartida
       *[other] { $addresses } direcciones compartidas
    }
assumed-shared-guess = el { $share } de los usuarios tras { $addresses } direcciones compartidas (una conjetura)
assumed-own-addresses = cada usuario tiene su propia dirección
assumed-keys = { $keys ->
        [one] una clave de API
       *[other] { $keys } claves de API, usadas por turnos
    }
assumed-no-retry = una solicitud rechazada no se reintenta
assumed-retry-told = { $retries ->
        [one] un reintento
       *[other] hasta { $retries } reintentos
    } por solicitud rechazada, tras el Retry-After
assumed-retry-after = { $retries ->
        [one] un reintento
       *[other] hasta { $retries } reintentos
    } por solicitud rechazada, tras { $seconds } s
assumed-start-device = el dispositivo del usuario inicia cada recorrido
assumed-start-backend = el backend inicia cada recorrido, desde { $servers ->
        [one] un servidor
       *[other] { $servers } servidores
    }
assumed-polling = { $polls ->
        [one] una consulta
       *[other] { $polls } consultas
    } por resultado desde { $servers ->
        [one] un servidor
       *[other] { $servers } servidores
    }
assumed-webhooks = los resultados llegan por webhook
assumed-baseline = el tráfico habitual del cliente suma { $rate } por minuto
assumed-neighbours = otros clientes hacen { $rate } solicitudes por minuto en cada dirección compartida
assumed-alone = no hay más tráfico
assumed-overlaps = los usuarios de { $names } al mismo tiempo
assumed-jitter = los intervalos entre solicitudes varían un { $share } en ambos sentidos

# Remedies

change-webhooks = Usar webhooks en lugar de sondeo
change-retry_once = Reintentar una vez, tras el Retry-After
change-more_keys = Enviar con { $keys } claves de API
change-lighter_flows = Menos { $flows }: { $mix }
change-spread = Repartir el lanzamiento en { $length }, a { $pace }
change-pace = Bajar el ritmo a { $pace }, lo que lleva { $length }

# The parts of a plan

stat-failing-p95 = { $margin } puntos; { $p95 } en el p95, en { $runs } simulaciones
stat-break = Se agota primero
stat-break-when = Tras { $after }; algún límite se agota en el { $share } de las simulaciones
stat-break-never = Nadie fue rechazado en ninguna simulación
stat-safe = Ritmo seguro
stat-safe-none = Con el resto del tráfico, incluso unos pocos usuarios fallarían
stat-safe-asked = La media de este lanzamiento es { $pace }
plan-required = Límites que desplegar
plan-required-note = El menor cambio con el que falla como máximo el 1%
plan-remedies = Sin despliegue
plan-remedies-note = Cada cambio simulado por separado, del mejor al peor. Abre uno para añadir otro
plan-failures = Dónde fallan
plan-failures-note = La solicitud en la que cada uno se rinde
plan-addresses = Con más o menos direcciones compartidas
plan-addresses-note = Solo el historial dice cuántas usa un operador. Una diferencia dentro del ± puede ser azar
addresses-count = { $addresses }
addresses-assumed = { $addresses }, como se supone
plan-assumptions = Supuestos
plan-file = Como archivo para headroom plan
column-today = Hoy
column-needed = Necesario
column-change = Cambio
column-failing = Fallan
column-shared-addresses = Direcciones
chart-forecast = El recuento previsto de { $limit } durante el lanzamiento, frente al límite
chart-forecast-tip = Previsión de { $mean } de { $max }; { $p95 } en el p95
chart-actual-tip = Real: { $peak }
after-length = Tras { $length }
legend-forecast = Previsión
legend-p95 = Hasta el p95
legend-actual = Real

# The form

inputs-arrivals = Llegadas
inputs-addresses = Direcciones compartidas
inputs-client = Integración
input-tenant = Cliente
input-name = Nombre
input-note = Nota
input-starts_at = Inicio
input-deploy_by = Plazo del despliegue (opcional)
input-shape = Forma
input-shape-steady = Constante
input-shape-ramp = Creciente
input-shape-spike = Pico tras una notificación push
input-shape-job = Envío masivo
input-users_per_minute = Usuarios por minuto, de media
input-minutes = Minutos
input-spike_minutes = Minutos hasta reaccionar, de media
input-job_size = Elementos
input-job_per_second = Elementos por segundo
input-baseline_users_per_minute = Tráfico habitual, por minuto
input-mix = Mezcla, %
input-shared_pct = Usuarios en redes móviles o de oficina, %
input-shared_ips = Direcciones
input-shared_ips-empty = No sé
input-neighbour_requests_per_minute = Solicitudes ajenas por minuto en cada una
input-keys = Claves de API
input-starts_from = Los recorridos empiezan
input-starts_from-device = En el dispositivo del usuario
input-starts_from-backend = En el backend
input-results = Los resultados llegan por
input-results-webhooks = Webhook
input-results-polling = Sondeo
input-poll_seconds = Segundos entre consultas
input-result_seconds = Segundos hasta el resultado
input-servers = Servidores de backend
input-retries = Reintentos tras un 429
input-retry_seconds = Segundos hasta reintentar
input-retry_seconds-empty = Lo pedido
input-jitter = Variación
input-seed = Semilla
flaw-missing = «{ $field }» necesita un valor.
flaw-unreadable = «{ $field }» no admite ese valor. Los recuentos son enteros, y ninguno es negativo.
flaw-out_of_range = «{ $field }» debe estar entre { $least } y { $most }.
flaw-idle = «{ $field }» no tiene efecto con estas opciones.
flaw-unknown_flow = «{ $field }» nombra un flujo que la política no tiene.
flaw-not_shares = «{ $field }» necesita al menos una parte mayor que cero.
flaw-no_route = «{ $field }» requiere una ruta que esta API no tiene.
flaw-too_many_users = Un plan admite como mucho { $most } usuarios. Reduce «{ $field }».
flaw-too_many_requests = Un plan admite como mucho { $most } solicitudes, con reintentos y otro tráfico. Reduce esos valores, o «{ $field }».
flaw-too_long = Una tarea puede durar como mucho una semana. Aumenta «{ $field }».
flaw-too_many_neighbours = Un plan admite como máximo { $most } solicitudes de otros clientes, sumando todas las direcciones y minutos. Redúzcalos, o «{ $field }».
flaw-too_much_work = Este lanzamiento es demasiado grande para planificarlo en el servidor. Reduzca «{ $field }» o el resto del tráfico, o ejecute headroom plan, que puede tardar lo que haga falta.
planner-failed = Error: el servidor no respondió, así que no hay plan para estos valores. Use el botón del formulario para intentarlo de nuevo.
planner-failed-briefly = Error: sin plan
planner-submit = Planificar
planner-history = Partir de los últimos 7 días del cliente
history-needs-tenant = Indica primero un cliente.
history-none = No se vio a ningún usuario de este cliente en esos días, así que nada ha cambiado.
history-measured = Completado con una muestra de { $users }, en { $minutes } min de tráfico.
save-launch = Guardar como lanzamiento
save-changes = Guardar los cambios del lanzamiento
save-launch-note = El cliente ve el nombre, la nota, las fechas y el estado. Horas en { $zone }
objection-not_a_time = No se puede leer esa fecha, hora o zona horaria.
objection-past_launch = Un lanzamiento anunciado debe empezar en el futuro.
objection-late_deploy = El plazo del despliegue debe ser anterior al inicio del lanzamiento.
objection-note_length = Una nota es texto simple de hasta 2.000 caracteres.
objection-too_many_launches = Ya hay diez lanzamientos tuyos pendientes de revisión. Anuncia más cuando se hayan revisado.
action-launch_added = Lanzamiento añadido
action-launch_changed = Lanzamiento revisado
action-launch_deployed = Lanzamiento marcado como desplegado
action-launch_removed = Lanzamiento eliminado

# The list, and one launch

launches-none = No hay lanzamientos previstos.
launches-no-deploy = No hay despliegues pendientes.
launches-deploys = { $launches ->
        [one] Un lanzamiento requiere despliegue, antes del
       *[other] { $launches } lanzamientos requieren despliegue, el primero antes del
    } { $date }.
launches-waiting = { $launches ->
        [one] Un anuncio espera
       *[other] { $launches } anuncios esperan
    } revisión.
launches-coming = Próximos
launches-past = Anteriores
launches-empty = Los clientes anuncian lanzamientos en su portal, y operaciones los guarda desde el planificador.
launches-plan = Planificar un lanzamiento
column-starts = Inicio
column-launch = Lanzamiento
column-state = Estado
launch-standing = Situación
launch-when = Cuándo
launch-due = Desplegar antes del
launch-adjust = Abrir en el planificador
launch-review = Aceptar estas cifras
launch-deploy = Marcar como desplegado
launch-undeploy = Marcar como no desplegado
launch-remove = Eliminar
launch-remove-question = El lanzamiento desaparece de esta lista y del portal del cliente.
launch-outdated = La política ya no tiene un flujo o una ruta que usa este lanzamiento. Ábrelo en el planificador y guárdalo de nuevo.
launch-not-planned = Este lanzamiento no tiene plan. { $why }
launch-overlaps = Evaluado junto con
launch-limits-from = Evaluado con los límites desde
launch-marked-deployed = Marcado como desplegado
launch-unapplied = Consta como desplegado, pero no cabe en la política que tiene Headroom. Registra los nuevos límites con headroom policy apply.
actual-no-data = La API no ha registrado nada desde que empezó el lanzamiento, así que no hay nada que comparar.
actual-over = { $refused ->
        [one] Se rechazó una solicitud
       *[other] Se rechazaron { $refused } solicitudes
    } durante el lanzamiento; la previsión era de { $forecast }.
actual-so-far = Hasta ahora { $refused ->
        [one] se ha rechazado una solicitud
       *[other] se han rechazado { $refused } solicitudes
    }; la previsión hasta aquí era de { $forecast }.
actual-lost = { $journeys ->
        [one] Se perdió un recorrido
       *[other] Se perdieron { $journeys } recorridos
    }.
actual-title = Previsión frente a realidad
actual-note = Todo el tráfico del cliente durante el lanzamiento
column-forecast-refused = Rechazos previstos
column-actual-refused = Rechazos reales
column-forecast-peak = Pico previsto
column-actual-peak = Pico real

# The brief

brief-open = Informe de despliegue
brief-title = Informe de despliegue de { $api }
brief-back = Volver al lanzamiento
brief-print = Imprimir
brief-unneeded = Este lanzamiento cabe en los límites vigentes a su inicio, así que no hay nada que desplegar.
brief-unreviewed = Estas cifras son del propio cliente. Operaciones no las ha revisado.
brief-raise = { $limit } de { $from } a { $to }
brief-answer = Antes del { $due }, sube { $raises }. Si no, fallará el { $failed } de los { $users } que { $tenant } espera el { $start }.
brief-diff = Diff de la política
brief-diff-note = Despliega estos valores en la API y regístralos con headroom policy apply
brief-evidence = Pruebas
reach-title = A quién afecta
reach-everyone = El cambio alcanza a todos los clientes y se mantiene hasta que otro despliegue lo deshaga.
reach-shield = Subir { $limit } debilita el escudo contra avalanchas: una sola dirección podrá llevar { $times } veces más solicitudes a la autenticación.
reach-address = Subir { $limit } permite a una sola dirección hacer { $times } veces más solicitudes.
reach-may-override = Esta política admite excepciones, que podrían subir un límite de cliente o de clave solo para este cliente.
reach-override = El cambio de { $limit } está en la excepción de este cliente y no alcanza a otros.
quiet-title = Horas más tranquilas para desplegar
quiet-note = Según el tráfico medio de la API a cada hora del día, en las últimas { $hours } h
quiet-none = Aún no hay una hora entera de tráfico que comparar.
quiet-too-late = Ninguna de las horas medidas se repite antes del plazo del despliegue.
column-last-chance = Última antes del plazo
column-of-busiest = De la hora punta

# The portal

own-launches = Tus lanzamientos
own-launches-none = ¿Esperas más tráfico de lo habitual? Anúncialo con unos días de antelación, para que los límites se comprueben a tiempo.
own-launch-announced = «{ $name }», el { $start }, está anunciado y espera revisión.
own-launch-fits = «{ $name }», el { $start }, cabe en los límites.
own-launch-deploy_needed = «{ $name }», el { $start }, no cabe en los límites.
own-launch-deployed = «{ $name }», el { $start }, cabe en los límites, que se aumentaron para él.
own-launch-limits-fixed = No se pueden aumentar para una sola cuenta, solo para todos los clientes a la vez. Reparta el lanzamiento en más tiempo, o hable con soporte.
own-launch-limits-adjustable = Se pueden aumentar para su cuenta: pídalo a soporte, o reparta el lanzamiento en más tiempo.
own-launch-limits-from = Eso es con los límites que entran en vigor el { $date }, no con los de hoy.
own-limits-from = Desde el { $date }
own-limits-change = Los límites cambian el { $date }. Los nuevos aparecen debajo de los de hoy.
own-limits-ceilings = Los usuarios por minuto de abajo son un techo. Los usuarios llegan al azar y comparten direcciones, así que un lanzamiento puede fallar muy por debajo de él.
announce-title = Anunciar un lanzamiento
announce-note = Bastan estimaciones. Cuenta solo el tráfico que se suma al habitual
announce-more = Algo más que debamos saber
announce-submit = Anunciar
announce-view-as = Solo el propio cliente puede anunciar aquí un lanzamiento. Operaciones usa el planificador.
