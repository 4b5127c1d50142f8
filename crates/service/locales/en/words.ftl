# Words that other messages are built from.

day = { $day } { $month ->
        [1] Jan
        [2] Feb
        [3] Mar
        [4] Apr
        [5] May
        [6] Jun
        [7] Jul
        [8] Aug
        [9] Sep
        [10] Oct
        [11] Nov
       *[12] Dec
    }
seconds-and-tenths = { $seconds }.{ $tenths } s
allowance = { $max } { $max ->
        [one] request
       *[other] requests
    } { $each }
allowance-failures = { $max } failed { $max ->
        [one] authentication
       *[other] authentications
    } { $each }
allowance-per = { $allowance } for each { $per ->
        [ip] IP address
        [key] API key
       *[tenant] tenant
    }
list = { $most } { $joint ->
        [or] or
       *[and] and
    } { $last }
difference = { $part ->
        [method] method
        [path] path
       *[body] body
    }
