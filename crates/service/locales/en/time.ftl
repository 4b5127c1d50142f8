# Times as people write them, and whether a page is current.

zone-unknown = The time zone that was asked for is unknown or ambiguous, so times are in UTC. Use a name such as America/Sao_Paulo.
paused-while-in-use = Paused while you select

search-until = Until (optional)
search-during = { $episodes ->
        [0] There is no episode
        [one] There is one episode
       *[other] There are { $episodes } episodes
    } in { $time } ({ $zone }).
search-many = There are more episodes at { $time } ({ $zone }) than the { $episodes } listed here. Narrow the time to see the others.
search-zone-assumed = No time zone was found in the ticket, so its time was read in { $zone }.

doubt-unknown_zone = “{ $written }” is not a known time zone, so no time was searched. Which zone is meant? Enter it below, or use this page's:
doubt-ambiguous_zone = “{ $written }” is ambiguous, so no time was searched. Which zone is meant?
doubt-ambiguous_date = “{ $written }” can be read with its day and month the other way round. Did it mean this instead?
doubt-repeated_time = The clocks went back that day, so “{ $written }” came twice. The first was searched. Did it mean the second?
doubt-no_such_time = “{ $written }” could not be read as one date and time, so no time was searched. Enter it below.
doubt-other_times = The ticket has other times, which were not searched: { $written }.
