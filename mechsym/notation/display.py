class Displayed:
    pass
