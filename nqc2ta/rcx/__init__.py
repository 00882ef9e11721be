"""The RCX's bytecode: its opcodes, decoded programs, image files and listings."""
