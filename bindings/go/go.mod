module proofhouse

go 1.21
