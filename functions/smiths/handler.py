from reverie.aws.gateway import api_handler

handler = api_handler("smiths")
