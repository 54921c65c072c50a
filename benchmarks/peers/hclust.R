# Argument: scores, cells x components.
scores <- read_npy(arguments[1])
report("height", signif(max(timed(hclust(dist(scores), "ward.D2"))$height), 6))
