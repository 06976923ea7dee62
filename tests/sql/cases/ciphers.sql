CREATE TEMP VIEW secrets AS VALUES ('pin 1234', 'sixteen byte key'), ('', 'a key of twenty-four b..'),
  ('more than one block of text', 'a key that has thirty-two bytes.'), (NULL, 'sixteen byte key') AS t(text, key);

SELECT hex(aes_encrypt(text, key, 'ECB')) ecb,
  hex(aes_encrypt(text, key, 'cbc', 'PKCS', X'000102030405060708090A0B0C0D0E0F')) cbc,
  hex(aes_encrypt(text, key, 'GCM', 'NONE', X'000102030405060708090A0B', 'header')) gcm
FROM secrets;
----
ecb: string | cbc: string | gcm: string
849B2C51DDC57C428F070080D6B26BF4 | 000102030405060708090A0B0C0D0E0F089D8B29253E69241AAA6FCEF9419E0D | 000102030405060708090A0B6F08CBBE2800A178D2494C3EB87C0E86CA212990B4C26E0B
1EEFBF7A933D778F8F8C539E244FEB2F | 000102030405060708090A0B0C0D0E0FB8A24EECF1D0F939E2F95DE92FAC0B34 | 000102030405060708090A0B1C417C2B65C2D5891F3088C469CC142A
D1FB4144466200FAD25C995F2986989E25CE5338562B17F7E161DD7F92991AF8 | 000102030405060708090A0B0C0D0E0F07EBB294D9C6A3BB3E114220489AD1A79A65C5238D5B83BEF116ED9423E9EC04 | 000102030405060708090A0B4189EAA57A452C497AA86A546896BB9C71DF4465C651BCFA58F92CCF4962FC38A0675EFC768669758F62D6
NULL | NULL | NULL

SELECT string(aes_decrypt(aes_encrypt(text, key), key)) = text AS gcm,
  string(aes_decrypt(aes_encrypt(text, key, 'CBC'), key, 'CBC')) = text AS cbc,
  string(aes_decrypt(aes_encrypt(text, key, 'ECB'), key, 'ECB')) = text AS ecb,
  try_aes_decrypt(aes_encrypt(text, key), key, 'GCM', 'DEFAULT', 'other') AS forged
FROM secrets;
----
gcm: boolean | cbc: boolean | ecb: boolean | forged: binary
true | true | true | NULL
true | true | true | NULL
true | true | true | NULL
NULL | NULL | NULL | NULL

-- Each row gets its own initialization vector.
SELECT count(DISTINCT c) FROM (SELECT aes_encrypt('same', 'sixteen byte key') AS c FROM range(9));
---- rows
9

SELECT aes_decrypt(X'00', 'sixteen byte key');
---- error INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR

SELECT aes_encrypt('a', 'short');
---- error INVALID_PARAMETER_VALUE.AES_KEY_LENGTH

SELECT aes_encrypt('a', 'sixteen byte key', 'CBC', 'DEFAULT', X'01');
---- error INVALID_PARAMETER_VALUE.AES_IV_LENGTH

SELECT aes_encrypt('a', 'sixteen byte key', 'CTR');
---- error UNSUPPORTED_FEATURE.AES_MODE
