file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "R\"cuttle_embed(${text})cuttle_embed\"\n")
