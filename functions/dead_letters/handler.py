from reverie.aws.observability import observed
from reverie.aws.tasks import give_up_tasks

handler = observed("dead_letters", give_up_tasks)
