objection-groups_unknown = O SSO não informou em quais grupos você está, então não se sabe qual é o seu perfil. Pode ser que sejam grupos demais para listar. Fale com quem administra o SSO.
