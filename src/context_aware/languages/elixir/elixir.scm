; The capture names are explained in docs/languages.md. To the grammar, each form is a call.

(call
  target: (identifier) @_form
  (arguments . (alias) @name)
  (do_block)? @body
  (#any-of? @_form "defmodule" "defprotocol" "defimpl")) @definition.class

(call
  target: (identifier) @_form
  (arguments
    .
    [
      (identifier) @name
      (call target: (identifier) @name)
      (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
    ]
    (keywords)? @body)
  (do_block)? @body
  (#any-of? @_form "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate" "defn"))
  @definition.function

(call
  target: (identifier) @_form
  (arguments . (string) @name)
  (do_block) @body
  (#any-of? @_form "test" "property")) @definition.method

(unary_operator
  operator: "@"
  operand: (call target: (identifier) @name (arguments . (_) @value))
  (#not-match? @name "^(\\w*doc|spec|typep?|opaque|\\w*callbacks?|impl|behaviour|derive|deprecated)$")
  (#not-match? @name "^(\\w*compile|(module|describe)?tag|dialyzer|enforce_keys|external_resource)$"))
  @definition.variable

((call target: (identifier) @_form) @import (#any-of? @_form "alias" "import" "require" "use"))

[(call) (alias)] @use
(binary_operator operator: "|>" right: (identifier) @use)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @use operator: "/"))
(unary_operator operator: "@" operand: (identifier)) @use
