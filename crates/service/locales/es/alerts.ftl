# Alertas, sus reglas y sus destinos.

section-alerts = Alertas
alerts-answer = { $open ->
        [0] No hay alertas abiertas
        [1] Hay una alerta abierta
       *[other] Hay { $open } alertas abiertas
    }, y { $ended ->
        [0] ninguna terminó
        [1] una terminó
       *[other] { $ended } terminaron
    } { $when }.
alerts-open = Abiertas
alerts-ended = Terminadas
alerts-answer-many = Hubo { $shown } alertas o más { $when }. Estas son las abiertas y, después, las más recientes.
alerts-set-up = Reglas y destinos
no-open-alerts = Nada requiere atención. Solo generan alertas los eventos que se envían a medida que ocurren; las importaciones, nunca.
no-ended-alerts = Ninguna alerta terminó en este período.

rule-near_limit = Cliente cerca de un límite
rule-lost_journeys = Recorridos perdidos
rule-idempotency_spike = Pico de errores de idempotencia
rule-drift = Desvío de la política
rule-silent_source = Fuente en silencio
rule-near_limit-when = Un cliente supera el { $threshold }% de un límite.
rule-lost_journeys-when = Un episodio cuesta al menos { $threshold ->
        [1] un recorrido
       *[other] { $threshold } recorridos
    }.
rule-idempotency_spike-when = Los errores de idempotencia de un cliente llegan a { $threshold } en un minuto, y al triple de lo habitual.
rule-drift-when = Un límite permite más, o menos, de lo que dice la política.
rule-silent_source-when = Una fuente que ya envió eventos no envía nada durante { $threshold } min.

trouble-near_limit = El cliente { $tenant } llegó al { $share } del límite { $limit } ({ $peak } de { $max }).
trouble-key = La clave es { $key }.
trouble-lost_journeys = { $lost ->
        [1] Un recorrido no ha terminado
       *[other] { $lost } recorridos no han terminado
    } desde que el límite { $limit } rechazó { $hits ->
        [1] una solicitud
       *[other] { $hits } solicitudes
    } de { $subject }.
trouble-hurt = Afectó a { $tenants }.
trouble-others = otros
trouble-cause = Causa: { $cause }.
trouble-idempotency_spike = El cliente { $tenant } tuvo { $errors } { $errors ->
        [1] error
       *[other] errores
    } de idempotencia en un minuto, frente a { $before } en todo el día anterior.
trouble-drift = El límite { $limit } permitió { $observed } en una ventana, y la política dice { $max }.
trouble-drift-ended = El límite { $limit } permitió { $observed } en una ventana cuando la política decía { $max }.
trouble-silent_source = La fuente { $source } dejó de enviar el { $since }.
trouble-source-back = La fuente { $source } volvió a enviar.

notice-opened = Alerta en { $api }: { $what }
notice-ended = Terminó en { $api }: { $what }
notice-test = Esta es una prueba de Headroom. Las alertas llegarán aquí.
alert-evidence = Ver la evidencia
alert-open-site = Abrir Headroom

## Administración

admin-alerts = Alertas
admin-alerts-answer = Cada destino recibe un aviso cuando se abre una alerta, y otro cuando termina.
column-destination = Destino
column-format = Formato
column-message = Mensaje
destinations = Destinos
no-destinations = Aún no hay destinos, así que las alertas solo aparecen en su página.
destination-webhook = Webhook firmado
destination-slack = Compatible con Slack
destination-add = Agregar destino
destination-add-note = Un webhook firmado sigue Standard Webhooks. Su secreto aparece a continuación.
destination-url = URL
destination-test = Enviar prueba
destination-gone = Respondió 410 y queda apagado hasta que una prueba funcione.
destination-remove-question = Deja de recibir alertas, y sus entregas se olvidan.
test-delivered = La prueba se entregó.
test-failed = La prueba no se entregó: { $why }.
reveal-signing-secret = Este es el secreto que verifica sus mensajes
rules = Reglas
rules-note = Valen para todas las API.
rule-threshold = Umbral de “{ $rule }”
deliveries = Entregas recientes
deliveries-note = Un mensaje que falla se reintenta durante dos días.
no-deliveries = Aún no se ha enviado nada.
delivery-delivered = Entregado
delivery-waiting = En espera
delivery-failed = Falló
delivery-next = Tras el intento { $attempts }, el próximo es el { $time }
delivery-resend = Reenviar

objection-not_a_url = La URL de un destino empieza con https:// o http:// y tiene como máximo 2.048 bytes.
objection-private_address = Esa dirección es privada. Para permitirla, inclúyala en HEADROOM_PRIVATE_DESTINATIONS.
objection-destination_taken = Ya existe un destino con ese nombre.
objection-threshold = Un umbral es un número entero de 1 hasta 100 para porcentajes, 10.080 para minutos o un millón para recuentos. El desvío no tiene umbral.
action-destination_added = Destino agregado
action-destination_removed = Destino eliminado
action-alert_rule_set = Regla de alerta modificada
