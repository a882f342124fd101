from reverie.aws.observability import observed
from reverie.aws.uses import count_uses

handler = observed("reinforce", count_uses)
