day = { $day } { $month ->
        [1] jan.
        [2] fev.
        [3] mar.
        [4] abr.
        [5] maio
        [6] jun.
        [7] jul.
        [8] ago.
        [9] set.
        [10] out.
        [11] nov.
       *[12] dez.
    }
seconds-and-tenths = { $seconds },{ $tenths } s
allowance = { $max } { $max ->
        [1] requisição
       *[other] requisições
    } { $each }
allowance-failures = { $max } { $max ->
        [1] falha
       *[other] falhas
    } de autenticação { $each }
allowance-per = { $allowance } para cada { $per ->
        [ip] endereço IP
        [key] chave de API
       *[tenant] cliente
    }
list = { $most } { $joint ->
        [or] ou
       *[and] e
    } { $last }
difference = { $part ->
        [method] método
        [path] caminho
       *[body] corpo
    }
