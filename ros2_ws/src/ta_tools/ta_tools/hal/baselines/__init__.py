"""What HAL is compared with. None of these has shipped weights."""
