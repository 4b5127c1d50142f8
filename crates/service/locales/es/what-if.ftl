# Repetición de un período almacenado con otra política.

section-what-ifs = Y si
what-ifs-answer = Vea qué rechazos { $when } desaparecerían, aparecerían o solo cambiarían de límite si un límite fuera otro.
what-ifs-read-only = Un escenario repite las solicitudes almacenadas con otra política. Operaciones y los administradores pueden iniciar uno.
what-ifs-earlier = Escenarios anteriores
no-what-ifs = Aún no se ha ejecutado ninguno.
what-if-new = Cambie los límites
what-if-new-note = Esto solo repite el período. No cambia la API ni su política aquí.
what-if-start = Repetir
what-if-whole = O edite toda la política
what-if-policy = La política modificada
what-if-not-started = No se repitió nada: { $why }
setting-max = Máximo
setting-window = Ventana
setting-burst = Ráfaga
setting-algorithm = Algoritmo
setting-ipv6_prefix = Prefijo IPv6
column-before = Antes
column-after = Después
column-vanish = Se van
column-appear = Surgen
column-move = Cambian

what-if-unchanged = La política sin cambios
what-if-queued = En espera
what-if-running = Repitiendo
what-if-cancelled = Cancelado
what-if-failed = Falló
what-if-queued-answer = Espera a que un servidor lo ejecute.
what-if-running-answer = Ya repitió el { $pct }% del período. Continúa aunque salga de esta página.
what-if-cancelled-answer = Se canceló en el { $pct }% y no tiene resultado.
what-if-failed-answer = Falló. La causa está en el registro del servidor.
what-if-cancel = Cancelar
what-if-refresh = Actualizar

what-if-same = Nada cambiaría: se rechazarían { $hits } de { $events } solicitudes, como ocurrió.
what-if-answer = De { $events } solicitudes, se rechazarían { $after } en vez de { $before }: { $parts }.
what-if-vanished = { $hits ->
        [1] desaparece un rechazo
       *[other] desaparecen { $hits } rechazos
    }
what-if-appeared = { $hits ->
        [1] surge un rechazo nuevo
       *[other] surgen { $hits } rechazos nuevos
    }
what-if-moved = { $hits ->
        [1] uno solo cambia
       *[other] { $hits } solo cambian
    } de límite
what-if-move = De { $from } a { $to }: { $hits }.
what-if-vanish-note = Rechazadas antes, y permitidas con el cambio
what-if-appear-note = Permitidas antes, y rechazadas con el cambio
what-if-move-note = Aún rechazadas, pero por otro límite
what-if-by-limit = Por límite
what-if-by-tenant = Por cliente
what-if-by-tenant-note = Primero los que más cambian.
what-if-undecided = sin decidir
what-if-no-tenant = Sin vínculo con un cliente
what-if-no-hits = No se rechaza ninguna solicitud, con el cambio o sin él.
what-if-cut = Solo se muestran los primeros { $shown }. El JSON los tiene todos.

caveat-later-steps = Los pasos siguientes de los usuarios rechazados no están en el historial. Si hubieran pasado, habrían enviado más solicitudes; por eso, un límite más holgado puede ayudar menos de lo que se ve aquí. Sus reintentos se repiten tal como se registraron.
caveat-unreproduced = Con la política real, la repetición responde a { $requests } de las solicitudes de otro modo que el registro: su reloj está desfasado, le faltan eventos o campos, o la política está desactualizada. Donde el cambio no les afecta, quedan como se registraron.
caveat-unchecked = El registro no indica cliente ni clave en { $hits } de los rechazos que desaparecen, así que un límite posterior aún podría rechazarlos.
caveat-whole-seconds = El registro solo tiene segundos enteros, así que las solicitudes de cada segundo se toman como repartidas por igual. Si llegaron en ráfagas, un bucket o una ventana deslizante rechazaría más de lo que se ve aquí.
caveat-versions = La política real cambió durante este período. El escenario aplica una sola política a todo él.
