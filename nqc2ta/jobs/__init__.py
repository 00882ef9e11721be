"""What a request asks for, carried out. Each job returns a `Report`, and none prints."""
