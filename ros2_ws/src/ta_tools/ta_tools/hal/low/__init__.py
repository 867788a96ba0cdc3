"""HAL's low level: it pushes objects until a sentence is true."""
