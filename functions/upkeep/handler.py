from reverie.aws.observability import observed
from reverie.aws.steps import keep_up

handler = observed("upkeep", keep_up)
