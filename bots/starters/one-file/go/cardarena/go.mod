module cardarena

go 1.21
