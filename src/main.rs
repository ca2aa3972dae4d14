fn main() -> std::process::ExitCode {
    pintail::main()
}
