"""`ecga solve --black-box` against P3, LTGA, DSMGA-II and GOMEA, on one core each."""
