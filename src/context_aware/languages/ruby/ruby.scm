; The capture names are explained in docs/languages.md.

(call
  !receiver
  method: (identifier) @_loader
  (#any-of? @_loader "require" "require_relative" "load" "autoload")) @import

; With no body, the `end` stands for it.
[
  (class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]
    body: (_) @body)
  (class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]
    !body "end" @body)
  (module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]
    body: (_) @body)
  (module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]
    !body "end" @body)
] @definition.class
(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker block: (_)? @body)
  (#any-of? @_maker "Struct" "Data" "Class" "Module")) @definition.class

[
  (method name: (_) @name body: (_) @body)
  (method name: (_) @name !body "end" @body)
  (singleton_method name: (_) @name body: (_) @body)
  (singleton_method name: (_) @name !body "end" @body)
  (alias name: (_) @name)
] @definition.function
(call
  !receiver
  method: (identifier) @_attribute
  arguments: (argument_list (simple_symbol) @name @value @definition.function)
  (#match? @_attribute "^[cm]?attr(_reader|_writer|_accessor)?$"))
(call
  !receiver
  method: (identifier) @_definer
  arguments: (argument_list . (simple_symbol) @name)
  block: (_)? @body
  (#any-of? @_definer "alias_method" "define_method" "let" "let!" "subject")) @definition.function
(call
  !receiver
  method: (identifier) @_association
  arguments: (argument_list . (simple_symbol) @name) @type
  (#any-of? @_association "belongs_to" "has_one" "has_many" "has_and_belongs_to_many"))
  @definition.function
(call
  !receiver
  method: (identifier) @_scope
  arguments: (argument_list . (simple_symbol) @name . [(lambda body: (_) @body) (call) @body]) @type
  (#eq? @_scope "scope")) @definition.function
(call
  !receiver
  method: (identifier) @_delegate
  arguments: (argument_list (simple_symbol) @name @value @definition.function)
  (#eq? @_delegate "delegate"))

; RSpec and Minitest make a class of each group, and a method of each example.
(call
  method: (identifier) @_group
  arguments: (argument_list . [(string) (constant) (scope_resolution)]) @name
  block: (do_block) @body
  (#any-of? @_group "describe" "context" "feature" "shared_examples" "shared_examples_for"
    "shared_context")) @definition.class
(call
  !receiver
  method: (identifier) @_example
  arguments: (argument_list . (string)) @name
  block: (_) @body
  (#any-of? @_example "it" "specify" "scenario" "test")) @definition.method

(assignment left: (constant) @name right: (_) @value) @definition.variable
(assignment left: (instance_variable) @attribute right: (_) @value)
(operator_assignment left: (instance_variable) @attribute right: (_) @value)

[(block) (do_block) (lambda)] @scope

(assignment left: (identifier) @local right: (_) @value)
(operator_assignment left: (identifier) @local operator: "||=" right: (_) @value)
(for pattern: (identifier) @local)
[
  (method_parameters (identifier) @local)
  (block_parameters (identifier) @local)
  (lambda_parameters (identifier) @local)
  (destructured_parameter (identifier) @local)
  (left_assignment_list (identifier) @local)
  (rest_assignment (identifier) @local)
  (optional_parameter name: (identifier) @local)
  (keyword_parameter name: (identifier) @local)
  (splat_parameter name: (identifier) @local)
  (hash_splat_parameter name: (identifier) @local)
  (block_parameter name: (identifier) @local)
]
(rescue exceptions: (exceptions . (_) @type)? variable: (exception_variable (identifier) @local))

(method body: (body_statement (_) @result .))
(singleton_method body: (body_statement (_) @result .))
(return (argument_list . (_) @result .))

[(call) (super) (_primary/scope_resolution) (_lhs/scope_resolution)] @use
(_variable/identifier) @use
(_variable/constant) @use
(pair key: (hash_key_symbol) !value) @use
(alias alias: (identifier) @use)
; named.py tells which of these name a method.
[
  (argument_list (simple_symbol) @use)
  (argument_list . (string) @use)
  (pair value: [(simple_symbol) @use (array (simple_symbol) @use) (symbol_array (_) @use)])
  (block_argument (simple_symbol) @use)
]
(pair value: (string . (string_content) @_action .) @use (#match? @_action "^[a-z_/0-9]+(#[a-z_0-9]+)?$"))

; What a class declares with calls, also in a concern's `included` block.
(class body: (body_statement [(call) (identifier) (assignment left: (call))] @statement))
(module body: (body_statement [(call) (identifier)] @statement))
(call
  !receiver
  method: (identifier) @_hook
  block: (do_block body: (body_statement [(call) (identifier)] @statement))
  (#any-of? @_hook "included" "with_options"))
