; What Objective-C adds to c.scm. The capture names are explained in docs/languages.md.
; The hooks tell a class from a category, and refuse the other by its @owner.

(class_interface "@interface" . (identifier) @name @body) @definition.class @owner
(protocol_declaration "@protocol" . (identifier) @name @body) @definition.class
(class_interface "@interface" . (identifier) @owner . "(") @scope.owner
(class_implementation "@implementation" . (identifier) @owner) @scope.owner

(method_declaration ["-" "+"] . (method_type)? @type . (identifier) @name) @definition.method
(method_definition
  ["-" "+"] . (method_type)? @type . (identifier) @name
  (compound_statement) @body) @definition.method

(property_declaration
  (struct_declaration (type_identifier)? @type (struct_declarator) @name)) @definition.property
(instance_variable
  (struct_declaration (type_identifier)? @type (struct_declarator) @name)) @definition.variable

(block_literal) @scope.function

(method_parameter (method_type) @type . (identifier) @local)
(for_statement type: (_) @type . [(identifier) @local (pointer_declarator (identifier) @local)] "in")

[(message_expression) (selector_expression)] @use
