from reverie.aws.indexing import keep_index
from reverie.aws.observability import observed

handler = observed("indexer", keep_index)
