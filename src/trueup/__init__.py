"""trueup"""
