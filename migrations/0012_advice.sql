-- The presets' advice used to be built in, and is now part of each policy. So it is added to every stored policy that
-- describes one of those two APIs, whatever its name and limits have become.
CREATE TEMPORARY TABLE preset_advice (marks text[], toml text);

INSERT INTO preset_advice VALUES (
    ARRAY['%/v1/verify/upload/{journey}/%', '%/v1/verify/challenge/{journey}/next%'],
    $toml$
[advice.polling]
en = [
  "Use webhooks for results. If you must poll, do it once a second or slower, with back-off; a result takes 2 to 3 seconds.",
  "Poll only from your server. Status needs a secret key, which must never reach a browser.",
]
pt-BR = [
  "Use webhooks para receber os resultados. Se precisar de polling, consulte no máximo uma vez por segundo, com back-off; um resultado leva de 2 a 3 segundos.",
  "Consulte apenas a partir do seu servidor. O status exige uma chave secreta, que nunca deve chegar ao navegador.",
]
es = [
  "Use webhooks para recibir los resultados. Si necesita consultar, hágalo como máximo una vez por segundo y con back-off; un resultado tarda de 2 a 3 segundos.",
  "Consulte solo desde su servidor. El estado requiere una clave secreta, que nunca debe llegar al navegador.",
]

[advice.shared_ip]
en = [
  "Handle rate_limited in the widget's error event, and tell the user that their network is busy.",
  "Tell us before a mobile launch or campaign.",
]
pt-BR = [
  "Trate rate_limited no evento de erro do widget e avise o usuário de que a rede dele está congestionada.",
  "Avise-nos antes de um lançamento ou de uma campanha para celulares.",
]
es = [
  "Maneje rate_limited en el evento de error del widget y avise al usuario de que su red está congestionada.",
  "Avísenos antes de un lanzamiento o una campaña para móviles.",
]

[advice.early_retries]
en = [
  "Read Retry-After, and back off on 429 and 5xx.",
  "Retry an upload once, then show the error.",
]
pt-BR = [
  "Respeite o Retry-After e use back-off em 429 e 5xx.",
  "Repita um upload uma vez e depois mostre o erro.",
]
es = [
  "Respete Retry-After y aplique back-off ante 429 y 5xx.",
  "Reintente una subida una vez y luego muestre el error.",
]

[advice.futile_retries]
en = ["Retry no 4xx but 429. The others fail again, and each try spends budget."]
pt-BR = ["Não repita nenhum 4xx além do 429. Os outros falham de novo, e cada tentativa gasta cota."]
es = ["No reintente ningún 4xx salvo el 429. Los demás vuelven a fallar, y cada intento gasta cupo."]

[advice.speculative_init]
en = ["Call init when the user begins, not on each page view."]
pt-BR = ["Chame init quando o usuário começar, e não a cada visualização de página."]
es = ["Llame a init cuando el usuario empiece, no en cada vista de página."]
$toml$
), (
    ARRAY['%POST /notifications%', '%POST /commands%', '%Recipients of a campaign%'],
    $toml$
[advice.volume]
en = [
  "Pace or queue these calls so that they stay within the limit.",
  "For bulk sends, use campaigns.",
  "Tell us early when you expect more traffic.",
]
pt-BR = [
  "Espace ou enfileire essas chamadas para ficar dentro do limite.",
  "Para envios em massa, use campanhas.",
  "Avise-nos com antecedência quando esperar mais tráfego.",
]
es = [
  "Espacie o encole estas llamadas para mantenerse dentro del límite.",
  "Para envíos masivos, use campañas.",
  "Avísenos con antelación cuando espere más tráfico.",
]

[advice.early_retries]
en = ["Read Retry-After, and back off on 429 and 5xx."]
pt-BR = ["Respeite o Retry-After e use back-off em 429 e 5xx."]
es = ["Respete Retry-After y aplique back-off ante 429 y 5xx."]

[advice.futile_retries]
en = ["Retry no 4xx but 429. The others fail again, and each try spends budget."]
pt-BR = ["Não repita nenhum 4xx além do 429. Os outros falham de novo, e cada tentativa gasta cota."]
es = ["No reintente ningún 4xx salvo el 429. Los demás vuelven a fallar, y cada intento gasta cupo."]

[advice.idempotency_unsupported]
en = ["Leave the Idempotency-Key header off multipart uploads."]
pt-BR = ["Não envie o cabeçalho Idempotency-Key em uploads multipart."]
es = ["No envíe el encabezado Idempotency-Key en las subidas multipart."]
$toml$
);

UPDATE policies SET toml = policies.toml || advice.toml
FROM preset_advice advice WHERE policies.toml LIKE ALL (advice.marks);

-- A what-if's policy can be applied as the next version.
UPDATE what_ifs SET toml = what_ifs.toml || advice.toml
FROM preset_advice advice WHERE what_ifs.toml LIKE ALL (advice.marks);

DROP TABLE preset_advice;
