day = { $day } { $month ->
        [1] ene
        [2] feb
        [3] mar
        [4] abr
        [5] may
        [6] jun
        [7] jul
        [8] ago
        [9] sept
        [10] oct
        [11] nov
       *[12] dic
    }
seconds-and-tenths = { $seconds },{ $tenths } s
allowance = { $max } { $max ->
        [1] solicitud
       *[other] solicitudes
    } { $each }
allowance-failures = { $max } { $max ->
        [1] autenticación fallida
       *[other] autenticaciones fallidas
    } { $each }
allowance-per = { $allowance } para cada { $per ->
        [ip] dirección IP
        [key] clave de API
       *[tenant] cliente
    }
list = { $most } { $joint ->
        [or] o
       *[and] y
    } { $last }
difference = { $part ->
        [method] método
        [path] ruta
       *[body] cuerpo
    }
