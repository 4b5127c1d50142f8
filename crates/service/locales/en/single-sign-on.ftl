objection-groups_unknown = Single sign-on did not say which groups you are in, so your role is not known. You may be in too many for it to list. Ask whoever manages it.
