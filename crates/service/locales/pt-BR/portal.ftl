portal-api = API { $api }
portal-section-usage = Uso
portal-section-hits = Recusas
portal-section-networks = Redes em comum
portal-section-limits = Limites
view-as-banner = Você está vendo esta página como { $tenant }. A visita fica no log de auditoria.
view-as-leave = Sair

portal-refusal-title = { $status ->
        [400] Esse link tem um erro
        [401] Seu link expirou
        [403] Esta página só abre com o link do cliente
        [404] Não há nada seu aqui
        [413] O texto é longo demais
       *[other] Esta página está indisponível
    }
portal-refusal-advice = { $status ->
        [400] Confira o endereço ou comece de novo.
        [401] Abra esta página de novo pelo seu painel ou peça um novo link ao suporte.
        [403] A equipe pode abri-la pela página do cliente, em Acesso ao portal.
        [404] Isso pode ser de uma conta diferente da última que você abriu.
        [413] Cole apenas o ID da requisição ou o corpo do erro.
       *[other] Tente de novo em instantes.
    }
portal-refusal-home = Ver seu uso

own-summary-idle = Nenhuma requisição sua contou para os seus próprios limites { $when }.
own-summary-room = Sua janela de maior uso { $when } gastou { $peak } de { $max } requisições em “{ $limit }”, deixando uma folga de { $headroom }.
own-summary-full = Sua janela de maior uso { $when } gastou todas as { $max } requisições que você pode fazer em “{ $limit }”.
own-summary-past = Você ultrapassou “{ $limit }” { $when }, com { $peak } requisições em uma janela que permite { $max }.
own-summary-refused = Seus próprios limites recusaram { $hits ->
        [1] uma requisição
       *[other] { $hits } requisições
    }.
own-summary-by-address = À parte do seu uso, o limite por endereço IP recusou { $hits ->
        [1] uma requisição
       *[other] { $hits } requisições
    }.
own-summary-idempotency = { $hits ->
        [1] Uma requisição recebeu
       *[other] { $hits } requisições receberam
    } um erro de idempotência.
own-summary-capped = Sua janela de maior uso { $when } gastou { $peak } de { $max } requisições em “{ $limit }”, mas “{ $by }” só deixa passar { $cap }.
own-summary-outage = { $hits ->
        [1] Uma requisição foi recusada
       *[other] { $hits } requisições foram recusadas
    } junto com as de quase todos, e não por causa dos seus próprios limites.
own-summary-upstream = Um serviço atrás do nosso gateway recusou { $hits ->
        [1] uma requisição
       *[other] { $hits } requisições
    }, à parte dos limites mostrados aqui.
own-summary-unknown = Para { $hits ->
        [1] uma requisição recusada
       *[other] { $hits } requisições recusadas
    }, a causa não é conhecida.
own-one-key = Estes números são apenas da chave { $key }. Os limites da conta inteira ficam de fora.
own-address-limits = Limites por endereço IP
own-address-limits-note = Todos em um mesmo endereço dividem estes limites, que são separados dos seus.
headroom-capped = das { $cap } que passam
own-see-hits = Ver causas e soluções
own-see-networks = Ver redes em comum
own-see-caps = Ver os tetos
own-too-large = { $count ->
        [1] Uma requisição passou
       *[other] { $count } requisições passaram
    } de um teto de tamanho (413).
own-partial-feed = Em parte deste período só temos algumas das requisições, então seu uso real pode ser maior.
own-limits = Seus limites
own-allowance = { $allowance } para { $per ->
        [key] cada chave de API
       *[tenant] a sua conta
    }
own-peaks = Janela de pico ao longo do tempo
capped-by = Limitado a { $cap } por “{ $limit }”

binding-title = O que realmente limita você
binding-shared = A maioria das suas recusas veio de “{ $limit }”, e não dos seus próprios limites: todos em uma mesma rede dividem { $allowance }.
binding-polling = { $addresses ->
        [1] Seu único servidor de polling fica limitado
       *[other] Seus { $addresses } servidores de polling ficam limitados
    } a { $cap } { $each }, e não { $max }, porque “{ $by }” conta por endereço antes de “{ $limit }” contar o seu uso.
binding-addresses = Suas chamadas a “{ $limit }” vieram de { $addresses ->
        [1] um só endereço
       *[other] { $addresses } endereços
    }, por isso “{ $by }” as limita a { $cap } { $each }, e não { $max }.
binding-other = “{ $by }” limita suas chamadas em “{ $limit }” a { $cap } { $each }, e não { $max }.
binding-sustained = Você consegue manter { $pace } requisições { $each }, e não { $max }, porque “{ $by }” permite { $allowance }.
binding-journeys = No máximo { $users } dos seus usuários conseguem concluir por minuto. “{ $limit }” é o primeiro dos seus limites a se esgotar.

current-window = Janela atual
current-unknown = Sem dados recentes
current-busiest = A mais cheia deste minuto
resets-in = Reinicia em
previous = Período anterior: { $count }
previous-none = Sem dados anteriores
headroom-share = { $share } livre no pico
blocked-for = bloqueio de { $length }
column-now = Agora
column-headroom = Folga
column-previous-peak = Pico anterior

week-title = Por dia da semana e hora
week-note = picos em { $days } dias
week-label = A janela de pico de { $limit } por dia da semana e hora. A maior é de { $peak } de { $max } ({ $day }, { $hour }:00).
weekday = { $day ->
        [1] seg.
        [2] ter.
        [3] qua.
        [4] qui.
        [5] sex.
        [6] sáb.
       *[7] dom.
    }

trend = Tendência:
trend-unknown = São necessários sete dias completos de tráfego para saber.
trend-steady = Seu pico diário está estável.
trend-at-limit = Em um dia típico, seu pico já chega a { $max }.
trend-falling = Seu pico diário está caindo cerca de { $change } por semana.
trend-rising = Seu pico diário está subindo cerca de { $change } por semana e está a mais de seis meses do limite.
trend-reaching = Seu pico diário está subindo cerca de { $change } por semana. Nesse ritmo, chega a { $max } por volta de { $date }.

own-hits-answer = { $hits ->
        [0] Não sabemos de nenhuma requisição sua recusada
        [1] Uma das suas requisições foi recusada
       *[other] { $hits } das suas requisições foram recusadas
    } por limite de requisições { $when }.
own-duplicates = Suas chaves de idempotência evitaram { $count ->
        [1] uma duplicata
       *[other] { $count } duplicatas
    }.
own-hits-caveat = Um limite por IP recusa a requisição antes de a chave ser lida. Essa recusa só aparece aqui se conseguirmos saber que a requisição era sua.
own-hits-over-time = Recusas ao longo do tempo
own-verdict-unknown = A causa não é conhecida.
own-cause-unknown = Causa desconhecida
own-cause-unknown-why = Nossos logs não mostram o que levou à recusa, então não podemos dizer que você fez algo errado.
own-cause-unknown-remedy = Aguarde e tente de novo. Se continuar, envie ao suporte o ID ou o horário de uma requisição recusada.
own-cause-upstream = Um serviço nosso recusou
own-cause-upstream-why = A recusa veio de um serviço atrás do nosso gateway, e não de um dos limites mostrados aqui.
own-cause-upstream-remedy = Tente de novo após uma pausa que aumente a cada tentativa.
own-cause-outage = Quase todos foram recusados
own-cause-outage-why = Isso ocorreu do nosso lado, e não por causa dos seus próprios limites.
own-cause-outage-remedy = Tente de novo após uma pausa que aumente a cada tentativa.
fixes-title = Causas e soluções
fix-title = { $cause } · { $hits }
column-from = Origem
fact-free-again = Liberado às
own-server = seu servidor
address-masked = últimos dígitos ocultos

look-up-title = Buscar uma requisição
look-up-label = ID da requisição
look-up-placeholder = Cole o ID ou o corpo do erro
look-up-submit = Buscar
look-up-several = { $hits } das suas requisições recusadas têm esse ID.
look-up-many = Mais de { $hits } das suas requisições recusadas têm esse ID. Estas são as mais recentes.
look-up-miss = Nenhuma das suas requisições recusadas tem esse ID.
miss-title = Por que ela pode não estar aqui
miss-before-auth = Um limite por IP pode tê-la recusado
miss-before-auth-why = Esse limite vem antes da autenticação, então a requisição pode não estar ligada a nenhuma conta. Uma recusa dessas não prova nada sobre a sua chave: ela nem foi lida, e pode ser válida ou não. Envie o ID ao suporte, que consegue ver o endereço.
miss-allowed = Ela pode não ter sido recusada
miss-allowed-why = Só é possível buscar recusas por limite e erros de idempotência.
miss-late = Ela pode ser recente demais
miss-late-why = Os logs podem levar alguns minutos para chegar. A linha acima mostra até quando estão atualizados.

networks-no-limit = Esta API não tem limite por endereço IP.
networks-answer = { $hits ->
        [0] Nenhuma recusa sua { $when } veio, até onde sabemos, de um limite por endereço IP.
        [1] Um limite por endereço IP recusou uma das suas requisições { $when }.
       *[other] Limites por endereço IP recusaram { $hits } das suas requisições { $when }.
    }
networks-answer-shared = { $hits ->
        [1] Uma requisição foi recusada
       *[other] { $hits } requisições foram recusadas
    } em { $networks ->
        [1] um endereço que pode
       *[other] { $networks } endereços que podem
    } ser dos seus usuários.
networks-answer-servers = { $hits ->
        [1] Uma requisição foi recusada
       *[other] { $hits } requisições foram recusadas
    } nos endereços dos seus próprios servidores.
networks-answer-limit = Cada endereço tem direito a { $allowance }, não importa quem as faça. Essas recusas não gastam nada dos seus próprios limites.
networks-users = Endereços que podem ser dos seus usuários
networks-users-note = Cada linha é um endereço. Os últimos dígitos ficam ocultos, pois nada mostra que ele seja de um servidor seu.
networks-servers = Seus servidores
networks-servers-note = O limite por endereço também vale para eles.
networks-cut = Estes são os { $shown } endereços com mais recusas, de { $all }. A exportação traz todos.
column-your-users = Seus usuários
column-share = Requisições nos minutos com recusas
column-latest = Última
share-title = Sua parcela do endereço
share-note = Requisições deste endereço naquele minuto.
share-own = Você: { $count }
share-others = Outros: { $count }

own-policy-fixed = Estes limites não podem ser aumentados para uma conta. Eles são iguais para todos os clientes. Avise-nos com antecedência se esperar mais tráfego.
own-policy-adjustable = Estes limites são valores padrão e podem ser aumentados para uma conta. Fale com o suporte se precisar de mais.
