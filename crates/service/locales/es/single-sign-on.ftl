objection-groups_unknown = El SSO no informó en qué grupos está, así que no se sabe cuál es su rol. Puede que sean demasiados para enumerarlos. Consulte a quien lo administra.
