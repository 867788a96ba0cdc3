"""HAL's high level: it solves a long task by choosing which sentence to say next."""
